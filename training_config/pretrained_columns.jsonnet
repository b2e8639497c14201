(import 'elcrf_columns.jsonnet') + (import 'pretrained.libsonnet')
