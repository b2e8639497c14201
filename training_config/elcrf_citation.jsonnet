// The EL-CRF on reference strings. The sample corpus is synthetic; `make umass` uses the real one.
(import 'common.libsonnet') {
  num_epochs:: 10,
  swapped_copies:: 2,
  word_dropout:: 0.15,
  weight_decay:: 0.1,
  dataset_reader+: { type: 'citation' },
  train_data_path: 'fixtures/citations/synthetic_train.docs',
  validation_data_path: 'fixtures/citations/synthetic_dev.docs',
}
