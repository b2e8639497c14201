// A fine-tuned encoder under a CRF, on texts with labelled offsets. `elcrf fit` starts here.
(import 'elcrf_spans.jsonnet') + (import 'pretrained.libsonnet') + {
  latent:: false,
  chain_learning_rate:: 0.1,
  chain_group:: [[[@'\bcrf\.'], { lr: $.chain_learning_rate, weight_decay: 0 }]],
  model+: { head: { type: 'type_and_prefix' }, miss_cost: 2 },
}
