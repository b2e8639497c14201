(import '../elcrf_handover.jsonnet') + (import 'ladder.libsonnet').feature_crf
