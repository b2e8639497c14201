// Adds a pretrained encoder beside a config's own features, under its BiLSTM. By default the encoder
// is frozen, and `fine_tune` trains it too. pretrained.libsonnet trains one with nothing above it.
{
  model_name:: 'FacebookAI/roberta-base',
  window:: 256,  // in word pieces
  fine_tune:: false,

  transformer:: $.model_name,
  dataset_reader+: { token_indexers+: { frozen+: { max_length: $.window } } },
  model+: { text_field_embedder+: { token_embedders+: { frozen+: { trainable: $.fine_tune } } } },
  trainer+: if !$.fine_tune then {} else {
    optimizer+: { parameter_groups+: [[['transformer_model'], { lr: 3e-5 }]] },
  },
}
