(import '../elcrf_handover.jsonnet') + (import 'ladder.libsonnet').ldcrf
