// Hashed features under a window encoder. Lay it over a task's config.
{
  reach:: 3,  // how many words the encoder sees at once; null is a BiLSTM, which sees them all
  hidden_size:: 128,
  word_dropout:: 0.2,  // of each of a word's features
  dropout:: 0.2,
  batch_size:: 32,
  learning_rate:: 0.01,
  chain_learning_rate:: 3 * $.learning_rate,
  weight_decay:: 0,
  assert $.vectors == null && $.transformer == null : 'hashed features take no pretrained vectors',

  dataset_reader+: { token_indexers: { tokens: { type: 'hashed' } } },
  vocabulary+: if !$.latent then {} else {
    allocation: { type: 'tag_count', num_states: $.num_states, power: 1 / 3 },
  },
  model+: {
    text_field_embedder: {
      token_embedders: { tokens: { type: 'hashed', embedding_dim: $.word_dim, feature_dropout: $.word_dropout } },
    },
    encoder: { input_size: $.word_dim, hidden_size: $.hidden_size } +
             if $.reach == null then { type: 'bilstm' } else { type: 'window', reach: $.reach, dropout: $.dropout },
    head: { type: 'shared', state_rank: null },
  },
  trainer+: {
    optimizer+: { parameter_groups: [[[@'\bcrf\.'], { lr: $.chain_learning_rate }]] },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_steps: 20 },
    moving_average: null,
  },
}
