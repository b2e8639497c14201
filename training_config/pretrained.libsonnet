// Fine-tunes a pretrained encoder under the chain. Lay it over a config that names a reader and data.
{
  model_name:: 'sentence-transformers/all-MiniLM-L6-v2',  // a Hugging Face name or folder
  window:: null,  // in word pieces; by default the model's own, up to 512
  encoder_learning_rate:: 7e-5,  // at a width of 768, and twice that at 384
  learning_rate:: 0.002,
  chain_learning_rate:: 0.01,
  weight_decay:: 0.01,
  dropout:: 0.1,
  batch_size:: 8,
  num_epochs:: 4,
  swapped_copies:: 0,

  local encoder = { type: 'pretrained', model_name: $.model_name },
  dataset_reader+: {
    token_indexers: { pieces: encoder { max_length: $.window }, spelling: { type: 'spelling' } },
  },
  vocabulary+: { allocation: { type: 'per_label', states: {}, default: if $.latent then 3 else 1 } },
  model+: {
    text_field_embedder: { token_embedders: { pieces: encoder, spelling: { type: 'spelling' } } },
    encoder: null,
    head: { type: 'shared' },
  },
  trainer+: {
    optimizer+: { parameter_groups+: [[['transformer_model'], { lr: $.encoder_learning_rate, at_width: 768 }]] },
    learning_rate_scheduler: { type: 'slanted_triangular', cut_frac: 0.1 },
    moving_average: null,
    patience: null,
  },
}
