(import 'elcrf_citation.jsonnet') + (import 'pretrained.libsonnet')
