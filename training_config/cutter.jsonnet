// The shipped model that finds and cuts references: its tokens are lines. `make cutter` exports it.
(import 'common.libsonnet') + (import 'window.libsonnet') + {
  parts:: ['train'],  // of the open corpora
  copies:: 30,
  invented:: 20000,
  num_states:: 32,
  reach:: null,
  word_dim:: 32,
  hidden_size:: 64,
  word_dropout:: 0.15,
  dropout:: 0.1,
  learning_rate:: 0.006,
  weight_decay:: 0.1,
  num_epochs:: 5,

  dataset_reader: { type: 'open_lists', token_indexers: { tokens: { type: 'document_line' } } },
  train_data_path: { parts: $.parts, copies: $.copies, invented: $.invented },
  validation_data_path: { parts: ['dev'], invented: 300, seed: 1 },
  trainer+: { validation_metric: '-loss' },  // the scores would count labels that mean the same
  model+: {
    rank: 10,
    text_field_embedder+: { token_embedders+: { tokens+: { type: 'line', num_buckets: 16000 } } },
  },
}
