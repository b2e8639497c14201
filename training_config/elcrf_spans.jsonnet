// The EL-CRF on texts with labelled offsets, from any common labelling tool. `elcrf fit` starts here.
(import 'common.libsonnet') {
  reach:: null,  // a BiLSTM, for texts that are mostly fields. For names in prose, see 3 words.
  hidden_size:: if $.reach == null then 64 else 96,
  dropout:: if $.reach == null then 0.5 else 0.35,
  word_dropout:: if $.reach == null then 0.2 else 0.1,
  swapped_copies:: 1,
  num_epochs:: 10,
  learning_rate:: 0.006,
  chain_learning_rate:: 0.02,
  weight_decay:: 0.1,
  dataset_reader+: { type: 'spans', tokenizer: { type: 'any_script' } },
  vocabulary+: if $.latent then { allocation: { type: 'equal', states_per_label: 4 } } else {},
  model+: {
    encoder+: if $.reach == null then {} else { type: 'window', reach: $.reach, dropout: 0.3 },
    decoder: { type: 'viterbi' },  // its tags stay the same when a temperature is set
  },
  trainer+: { patience: 4 },
  train_data_path: 'fixtures/addresses/synthetic_train.jsonl',
  validation_data_path: 'fixtures/addresses/synthetic_dev.jsonl',
}
