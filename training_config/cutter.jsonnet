// The shipped model that cuts a reference list: its tokens are lines. `make cutter` exports it.
(import 'common.libsonnet') + (import 'window.libsonnet') + {
  parts:: ['train'],  // of the open corpora
  copies:: 30,
  invented:: 14000,
  num_states:: 32,
  reach:: 5,
  word_dim:: 32,
  hidden_size:: 64,
  word_dropout:: 0.1,
  dropout:: 0.1,
  learning_rate:: 0.005,
  weight_decay:: 0.1,
  num_epochs:: 4,

  dataset_reader: { type: 'open_lists', token_indexers: { tokens: { type: 'line' } } },
  train_data_path: { parts: $.parts, copies: $.copies, invented: $.invented },
  validation_data_path: { parts: ['dev'] },
  model+: {
    rank: 10,
    text_field_embedder+: { token_embedders+: { tokens+: { type: 'line', num_buckets: 8000 } } },
  },
}
