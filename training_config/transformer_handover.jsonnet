(import 'elcrf_handover.jsonnet') + (import 'transformer.libsonnet') + {
  learning_rate:: 0.004,
  model+: { head+: { state_rank: 0 } },  // on so few notes, a state's own emission weights overfit
}
