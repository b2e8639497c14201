// A head and a CRF over a frozen encoder, which runs once. `elcrf fit --quick` starts here.
(import 'pretrained_spans.jsonnet') {
  model_name:: 'FacebookAI/roberta-base',
  num_epochs:: 20,
  learning_rate:: 0.0005,
  weight_decay:: 0.5,
  dropout:: 0.5,
  model+: {
    text_field_embedder+: { token_embedders+: { pieces+: { trainable: false, depths: [0.17, 0.5, 0.75, 1] } } },
  },
  trainer+: {
    optimizer+: { parameter_groups: $.chain_group },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_steps: 0 },
  },
}
