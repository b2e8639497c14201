// The EL-CRF on nursing handover notes. The sample notes are synthetic and model-labelled.
(import 'common.libsonnet') {
  num_states:: 230,
  hidden_size:: 100,
  batch_size:: 4,
  learning_rate:: 0.008,
  chain_learning_rate:: 0.04,  // a small corpus gives them few steps to grow in
  dataset_reader+: { type: 'nursing_handover' },
  train_data_path: 'fixtures/handover/synthetic_train',
  validation_data_path: 'fixtures/handover/synthetic_dev',
  trainer+: { validation_metric: '+token_f1' },
}
