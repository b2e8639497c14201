(import 'elcrf_spans.jsonnet') + (import 'pretrained.libsonnet')
