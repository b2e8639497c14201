(import '../elcrf_citation.jsonnet') + (import 'ladder.libsonnet').feature_crf
