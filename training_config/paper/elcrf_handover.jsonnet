(import '../elcrf_handover.jsonnet') + (import 'recipe.libsonnet') {
  // With one update a document, F1 is noise for many epochs, and stopping on it stops too soon.
  trainer+: { validation_metric: '-loss' },
}
