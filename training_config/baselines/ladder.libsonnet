// The baselines, each to be laid over a task's config.
local on_bilstm(type) = {
  latent:: false,
  local base = super.model,
  model: { [key]: base[key] for key in ['text_field_embedder', 'encoder', 'dropout', 'per_field_metrics'] } +
         { type: type, decoder: { type: 'viterbi' } },
  trainer+: { optimizer+: { parameter_groups: [[['^transitions'], { lr: $.chain_learning_rate }]] } },
};
{
  softmax: on_bilstm('softmax_tagger') { trainer+: { optimizer+: { parameter_groups: null } } },
  memm: on_bilstm('memm_tagger'),

  hmm: {
    latent:: false,
    num_epochs:: 1,  // one pass counts everything
    swapped_copies:: 0,
    dataset_reader+: { token_indexers: { tokens: { type: 'word', lowercase: false } } },
    vocabulary+: { min_count: { tokens: 2 } },
    model: { type: 'hmm_tagger', decoder: { type: 'viterbi' }, per_field_metrics: false },
    trainer+: { optimizer: { type: 'sgd', lr: 0 }, moving_average: null },
  },

  // A linear CRF on window features.
  feature_crf: {
    latent:: false,
    learning_rate:: 0.01,
    dataset_reader+: { token_indexers: { features: { type: 'hand_made' } } },
    model+: {
      text_field_embedder: { token_embedders: { features: { type: 'hand_made' } } },
      encoder: null,
      decoder: { type: 'viterbi' },
    },
  },

  // The Latent-Dynamic CRF (Morency et al., 2007): equal states, full rank, free emissions.
  ldcrf: {
    num_states:: null,  // 3 for each label. A number is shared by how often each field occurs.
    vocabulary+: if self.num_states == null then { allocation: { type: 'equal', states_per_label: 3 } } else {},
    model+: { rank: null, label_transitions: false, head: { type: 'per_state' }, decoder: { type: 'viterbi' } },
  },
}
