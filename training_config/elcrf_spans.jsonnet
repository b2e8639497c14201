// The EL-CRF on texts with labelled offsets, from any common labelling tool. `elcrf fit` starts here.
(import 'common.libsonnet') {
  hidden_size:: 64,
  word_dim:: 64,
  word_dropout:: 0.2,
  swapped_copies:: 1,
  num_epochs:: 12,
  learning_rate:: 0.006,
  chain_learning_rate:: 0.02,
  weight_decay:: 0.1,
  dataset_reader+: { type: 'spans' },
  vocabulary+: if $.latent then { allocation: { type: 'equal', states_per_label: 4 } } else {},
  trainer+: { patience: 4 },
  train_data_path: 'fixtures/addresses/synthetic_train.jsonl',
  validation_data_path: 'fixtures/addresses/synthetic_dev.jsonl',
}
