(import 'elcrf_handover.jsonnet') + (import 'pretrained.libsonnet')
