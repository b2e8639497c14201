// The recipe of Thai et al. (CoNLL 2018).
//
// The paper states: 100-dimensional GloVe, no character features, a BiLSTM with 500 hidden units,
// dropout 0.5, digits replaced by 0, IOB, SGD with batch size 1, a learning rate of 0.01 with decay
// 0.05, gradients clipped to "a norm of 5", early stopping, rank 20, and states by entity count.
//
// We read into it:
// - Each element of the gradient is clipped at 5. The loss is summed over a document, so with the
//   whole gradient cut to a norm of 5, plain SGD barely moves.
// - 500 units in each direction, and a rate of 0.01 / (1 + 0.05 * epoch).
// - A word seen once stands in for the unknown word half of the time.
// - The number of states, the epochs and the patience, which it doesn't give.
{
  vectors:: 'data/glove/glove.6B.100d.txt',
  hidden_size:: 500,
  dropout:: 0.5,
  word_dropout:: 0,
  batch_size:: 1,
  learning_rate:: 0.01,
  weight_decay:: 0,
  swapped_copies:: 0,
  num_epochs:: 30,
  chain_learning_rate:: $.learning_rate,
  assert $.transformer == null : "the paper's recipe has no transformer",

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
        tokens: { type: 'word', embedding_dim: $.vectors_dim, pretrained_file: $.vectors, sparse: $.weight_decay == 0 } +
                if $.word_dropout > 0 then { word_dropout: $.word_dropout } else {},
      },
    },
    encoder: { type: 'bilstm', input_size: $.vectors_dim, hidden_size: $.hidden_size },
    dropout: $.dropout,
    head: { type: 'per_state' },
    rank: if $.latent then 20 else null,
    decoder: { type: 'viterbi' },
    per_field_metrics: false,
  },
  data_loader: { batch_size: $.batch_size, shuffle: true } + $.swapping,
  trainer+: {
    optimizer: {
      type: 'sgd',
      lr: $.learning_rate,
      [if $.weight_decay > 0 then 'weight_decay']: $.weight_decay,
      [if $.chain_learning_rate != $.learning_rate then 'parameter_groups']: $.chain_group,
    },
    learning_rate_scheduler: { type: 'inverse_time', decay: 0.05 },
    grad_norm: false,
    grad_clipping: 5,
    moving_average: null,
    patience: 5,
  },
}
