(import 'elcrf_citation.jsonnet') { latent:: false }
