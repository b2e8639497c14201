// The EL-CRF on your own CoNLL-style files: the token first and the label last.
(import 'common.libsonnet') {
  hidden_size:: 100,
  chain_learning_rate:: 0.02,
  dataset_reader+: { type: 'columns', token_column: 0, label_column: -1, outside: 'O' },
  vocabulary+: { allocation: { type: 'equal', states_per_label: if $.latent then 4 else 1 } },
  train_data_path: 'fixtures/columns/synthetic_train.conll',
  validation_data_path: 'fixtures/columns/synthetic_dev.conll',
}
