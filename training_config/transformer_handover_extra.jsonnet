// A CRF on frozen RoBERTa that learns from our synthetic notes too. `make handover` trains it.
(import 'transformer_handover.jsonnet') {
  latent:: false,
  num_epochs:: 16,
  projection_dim:: 320,
  hidden_size:: 200,
  word_dropout:: 0.3,
  learning_rate:: 0.002,
  model+: { text_field_embedder+: { token_embedders+: { frozen+: { dropout: 0.5 } } } },
  validation_data_path: null,
  data_loader+: {
    type: 'with_extra',
    times: 2,  // or the synthetic notes outweigh the corpus
    extra: ['fixtures/handover/synthetic_' + part for part in ['train', 'dev', 'more', 'orders', 'wards']],
  },
}
