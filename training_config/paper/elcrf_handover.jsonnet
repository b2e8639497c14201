(import '../elcrf_handover.jsonnet') + (import 'recipe.libsonnet') {
  // The paper doesn't say what it stops on when it leaves one note out. Ten notes are too few to
  // stop on, and too many to spare, so the number of epochs is fixed.
  trainer+: { patience: null },
}
