(import '../elcrf_citation.jsonnet') + (import 'recipe.libsonnet') {
  dataset_reader+: { tokenizer: { type: 'whitespace' } },  // the corpus's own tokens
}
