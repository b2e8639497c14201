// The shipped model that finds the works in a footnote, or in an entry that holds several.
// `make splitter` exports it.
(import 'common.libsonnet') + (import 'window.libsonnet') + {
  parts:: ['train'],  // of the open corpora
  copies:: 1500,  // real Italian footnotes
  invented:: 48000,
  num_states:: 24,
  reach:: null,
  word_dim:: 32,
  hidden_size:: 48,
  word_dropout:: 0.25,
  dropout:: 0.15,
  learning_rate:: 0.008,
  weight_decay:: 0.1,
  num_epochs:: 3,

  dataset_reader+: { type: 'open_notes' },
  train_data_path: { parts: $.parts, copies: $.copies, invented: $.invented },
  validation_data_path: { parts: ['dev'], invented: 600, seed: 1 },
  model+: {
    rank: 10,
    text_field_embedder+: { token_embedders+: { tokens+: { num_buckets: 12000 } } },
  },
}
