// The EL-CRF on your own CoNLL-style files: the token first and the label last.
(import 'common.libsonnet') {
  num_states:: null,  // 4 for each label. A number is shared by how often each field occurs.
  hidden_size:: 100,
  chain_learning_rate:: 0.02,
  dataset_reader+: { type: 'columns', token_column: 0, label_column: -1, outside: 'O', tokenizer: { type: 'any_script' } },
  vocabulary+: if $.latent && $.num_states == null then { allocation: { type: 'equal', states_per_label: 4 } }
  else if $.latent then {} else { allocation+: { states_per_label: 1 } },
  train_data_path: 'fixtures/columns/synthetic_train.conll',
  validation_data_path: 'fixtures/columns/synthetic_dev.conll',
}
