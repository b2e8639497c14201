// A CRF on frozen RoBERTa that learns from our synthetic notes too. `make handover` trains it.
(import 'transformer_handover.jsonnet') {
  latent:: false,
  num_epochs:: 12,
  validation_data_path: null,
  data_loader+: {
    type: 'with_extra',
    extra: ['fixtures/handover/synthetic_' + part for part in ['train', 'dev', 'more', 'orders']],
  },
}
