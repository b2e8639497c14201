// A fine-tuned encoder on reference strings.
(import 'elcrf_citation.jsonnet') + (import 'pretrained.libsonnet') + {
  num_epochs:: 3,
  swapped_copies:: 1,
  encoder_learning_rate:: 1.2e-4,
}
