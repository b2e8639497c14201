// The shipped reference parser. docs/references/parser.md has its data, and `make parser` exports it.
(import 'common.libsonnet') + (import 'window.libsonnet') + {
  parts:: ['train', 'dev'],  // of the open corpora. Settings were chosen with 'train' alone.
  copies:: 3,  // of each real reference, damaged or refilled
  invented:: 100000,
  latent:: false,  // under this BiLSTM, 128 states gained nothing on the development sets
  reach:: null,
  hidden_size:: 80,
  word_dim:: 48,
  word_dropout:: 0.25,
  dropout:: 0.2,
  batch_size:: 64,
  learning_rate:: 0.007,
  weight_decay:: 0.2,
  num_epochs:: 4,

  dataset_reader+: { type: 'open_references' },
  train_data_path: { parts: $.parts, copies: $.copies, invented: $.invented },
  validation_data_path: if std.member($.parts, 'dev') then null else { parts: ['dev'] },
  model+: {
    temperature: 1.15,  // calibrates the confidences on development data
    text_field_embedder+: { token_embedders+: { tokens+: { num_buckets: 120000, rounded: true } } },
  },
}
