(import '../elcrf_handover.jsonnet') + (import 'recipe.libsonnet')
