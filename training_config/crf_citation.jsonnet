// The same encoder under an ordinary CRF: one state a label, full rank.
(import 'elcrf_citation.jsonnet') { latent:: false }
