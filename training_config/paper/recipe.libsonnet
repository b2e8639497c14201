// The recipe of Thai et al. (CoNLL 2018). The paper gives no number of states, epochs or patience.
// "500 hidden units" is read as 500 in each direction. Nor does it say how the unknown word is
// learned: here, as in our recipe, a word seen once stands in for it half of the time.
{
  vectors:: 'data/glove/glove.6B.100d.txt',
  num_epochs:: 100,

  dataset_reader+: { token_indexers: { tokens: { type: 'word' } }, scheme: 'iob' },
  vocabulary: {
    type: 'label_states',
    allocation: if $.latent then { type: 'entity_count', num_states: $.num_states } else { type: 'equal' },
    vectors: { tokens: $.vectors },
  },
  model: {
    type: 'latent_crf_tagger',
    text_field_embedder: {
      token_embedders: {
        tokens: { type: 'word', embedding_dim: 100, pretrained_file: $.vectors },
      },
    },
    encoder: { type: 'bilstm', input_size: 100, hidden_size: 500 },
    dropout: 0.5,
    head: { type: 'per_state' },
    rank: if $.latent then 20 else null,
    decoder: { type: 'viterbi' },
    per_field_metrics: false,
  },
  data_loader: { batch_size: 1, shuffle: true },
  trainer+: {
    optimizer: { type: 'sgd', lr: 0.01 },
    learning_rate_scheduler: { type: 'inverse_time', decay: 0.05 },
    grad_norm: 5,
    moving_average: null,
    patience: 10,
  },
}
