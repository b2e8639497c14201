// A fine-tuned encoder on your own CoNLL-style files.
(import 'elcrf_columns.jsonnet') + (import 'pretrained.libsonnet') + { batch_size:: 16, num_epochs:: 3, swapped_copies:: 1 }
