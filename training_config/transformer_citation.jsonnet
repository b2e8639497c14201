(import 'elcrf_citation.jsonnet') + (import 'transformer.libsonnet')
