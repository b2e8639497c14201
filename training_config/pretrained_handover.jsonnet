// A fine-tuned encoder on nursing handover notes.
(import 'elcrf_handover.jsonnet') + (import 'pretrained.libsonnet') + {
  batch_size:: 2,
  num_epochs:: 15,
  encoder_learning_rate:: 1e-4,
}
