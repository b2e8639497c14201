(import 'elcrf_handover.jsonnet') + (import 'transformer.libsonnet') + { learning_rate:: 0.004 }
