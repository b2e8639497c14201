// Adds a pretrained encoder, which is downloaded from Hugging Face. A sequence may be longer than
// its window. By default its vectors are frozen; `fine_tune` trains it too, which wants a GPU.
{
  model_name:: 'FacebookAI/roberta-base',
  window:: 256,  // in word pieces
  fine_tune:: false,

  local pieces = {
    type: 'pretrained_transformer_mismatched',
    model_name: $.model_name,
    max_length: $.window,
    tokenizer_kwargs: { add_prefix_space: true },
  },
  transformer:: if $.fine_tune then null else $.model_name,
  dataset_reader+: {
    token_indexers+: if $.fine_tune then { pieces: pieces } else { frozen+: { max_length: $.window } },
  },
  model+: if !$.fine_tune then {} else {
    text_field_embedder+: { token_embedders+: { pieces: pieces } },
    encoder+: { input_size: super.input_size + $.transformer_dim },
  },
  trainer+: if !$.fine_tune then {} else {
    optimizer+: { parameter_groups+: [[['transformer_model'], { lr: 3e-5 }]] },
  },
}
