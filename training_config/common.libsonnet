// The recipe that the configs share. A config overrides the hidden (::) settings that differ.
{
  latent:: true,  // false gives a CRF on the same encoder
  num_states:: 400,
  word_dim:: 64,
  word_dropout:: 0,
  hidden_size:: 160,
  dropout:: 0.5,
  batch_size:: 16,
  num_epochs:: 30,
  swapped_copies:: 0,  // of each training document, with fields swapped between documents
  learning_rate:: 0.004,
  chain_learning_rate:: $.learning_rate,  // for full transition matrices
  weight_decay:: 0,
  vectors:: null,  // a file of word vectors in GloVe's format, used frozen beside the rest
  vectors_dim:: 100,

  swapping:: if $.swapped_copies > 0 then { type: 'field_swapping', copies: $.swapped_copies } else {},
  chain_group:: [[[@'\bcrf\.(label_)?transitions'], { lr: $.chain_learning_rate }]],
  local has_vectors = $.vectors != null,
  dataset_reader: {
    token_indexers: {
      tokens: { type: 'word' },
      spelling: { type: 'spelling' },
      [if has_vectors then 'vectors']: { type: 'word', namespace: 'vectors', zero_digits: false },
    },
  },
  datasets_for_vocab_creation: ['train'],
  vocabulary: {
    type: 'label_states',
    allocation: if $.latent then { type: 'entity_count', num_states: $.num_states } else { type: 'equal' },
    [if has_vectors then 'vectors']: { vectors: $.vectors },
  },
  model: {
    type: 'latent_crf_tagger',
    text_field_embedder: {
      token_embedders: {
        tokens: { type: 'word', embedding_dim: $.word_dim, word_dropout: $.word_dropout },
        spelling: { type: 'spelling', num_filters: 80, shape_dim: 16 },
        [if has_vectors then 'vectors']: {
          type: 'embedding',
          vocab_namespace: 'vectors',
          embedding_dim: $.vectors_dim,
          pretrained_file: $.vectors,
          trainable: false,
        },
      },
    },
    encoder: {
      type: 'bilstm',
      input_size: $.word_dim + 96 + (if has_vectors then $.vectors_dim else 0),
      hidden_size: $.hidden_size,
    },
    dropout: $.dropout,
    head: { type: 'shared' },
    rank: if $.latent then 20 else null,
    label_transitions: $.latent,
    decoder: { type: 'posterior' },
    per_field_metrics: false,
  },
  data_loader: {
    batch_sampler: { type: 'bucket', batch_size: $.batch_size, sorting_keys: ['tokens'] },
  } + $.swapping,
  validation_data_loader: {
    batch_sampler: { type: 'bucket', batch_size: 64, sorting_keys: ['tokens'], padding_noise: 0, shuffle: false },
  },
  trainer: {
    num_epochs: $.num_epochs,
    optimizer: {
      type: 'fused_adam',
      lr: $.learning_rate,
      weight_decay: $.weight_decay,
      parameter_groups: $.chain_group,
    },
    grad_norm: 5,
    moving_average: { type: 'resumable', decay: 0.998 },
    validation_metric: '+span_f1',
    checkpointer: { type: 'atomic', keep_most_recent_by_count: 1 },
    run_confidence_checks: false,
  },
} + (import 'encoders.libsonnet').beside
