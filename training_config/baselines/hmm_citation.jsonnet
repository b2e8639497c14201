(import '../elcrf_citation.jsonnet') + (import 'ladder.libsonnet').hmm
