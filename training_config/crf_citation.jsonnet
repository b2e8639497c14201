// The same encoder under an ordinary CRF: one state a label, full rank.
(import 'elcrf_citation.jsonnet') {
  latent:: false,
  dropout:: 0.4,  // each model has the regularisation that did best for it on UMass dev
  word_dropout:: 0,
}
