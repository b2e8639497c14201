// A fine-tuned encoder on texts with labelled offsets. `elcrf fit` starts here for prose.
(import 'elcrf_spans.jsonnet') + (import 'pretrained.libsonnet')
