// The shipped model that finds where a paper cites its references. `make callouts` exports it.
(import 'common.libsonnet') + (import 'window.libsonnet') + {
  num_states:: 32,
  reach:: 5,
  word_dim:: 32,
  hidden_size:: 48,
  dropout:: 0.1,
  weight_decay:: 0.1,
  num_epochs:: 3,

  dataset_reader+: { type: 'open_callouts' },
  train_data_path: { parts: ['train'], copies: 1, invented: 16 },
  validation_data_path: { parts: ['dev'], invented: 16, seed: 1 },
  model+: {
    rank: if $.latent then 10 else null,
    text_field_embedder+: { token_embedders+: { tokens+: { num_buckets: 12000, rounded: true } } },
  },
}
