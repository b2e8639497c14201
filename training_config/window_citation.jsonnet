// A short-sighted encoder on hashed features, so the chain must carry what is far away.
// `latent:: false` gives its CRF.
(import 'elcrf_citation.jsonnet') + (import 'window.libsonnet') + {
  num_states:: 400,
  num_epochs:: 8,
}
