// The ways to use a pretrained encoder. Each is laid over a config that names a reader and data.
{
  // The chain reads the encoder's vectors, and both are trained.
  fine_tuned: {
    local settings = self,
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

    local encoder = { type: 'pretrained', model_name: settings.model_name },
    dataset_reader+: {
      token_indexers: { pieces: encoder { max_length: settings.window }, spelling: { type: 'spelling' } },
    },
    vocabulary+: { allocation: { type: 'per_label', states: {}, default: if settings.latent then 3 else 1 } },
    model+: {
      text_field_embedder: { token_embedders: { pieces: encoder, spelling: { type: 'spelling' } } },
      encoder: null,
      head: { type: 'shared' },
    },
    trainer+: {
      optimizer+: {
        parameter_groups+: [[['transformer_model'], { lr: settings.encoder_learning_rate, at_width: 768 }]],
      },
      learning_rate_scheduler: { type: 'slanted_triangular', cut_frac: 0.1 },
      moving_average: null,
      patience: null,
    },
  },

  // Laid over `fine_tuned`, it leaves the encoder as it is, so that it runs only once.
  frozen: {
    local settings = self,
    num_epochs:: 20,
    learning_rate:: 0.0005,
    weight_decay:: 0.5,
    dropout:: 0.5,
    model+: {
      text_field_embedder+: { token_embedders+: { pieces+: { trainable: false, depths: [0.17, 0.5, 0.75, 1] } } },
    },
    trainer+: {
      optimizer+: { parameter_groups: settings.chain_group },
      learning_rate_scheduler: { type: 'linear_with_warmup', warmup_steps: 0 },
    },
  },

  // Its vectors join the words' own, under the BiLSTM. Every config has this, and `transformer` turns it on.
  beside: {
    local settings = self,
    transformer:: null,  // a Hugging Face name or folder
    window:: null,
    projection_dim:: 128,
    fine_tune:: false,

    local is_on = self.transformer != null,
    local encoder = { type: 'pretrained', model_name: settings.transformer },
    local embedder = encoder { trainable: settings.fine_tune, dropout: 0.3, output_dim: settings.projection_dim },
    dataset_reader+: if !is_on then {} else {
      token_indexers+: { frozen: encoder { [if settings.window != null then 'max_length']: settings.window } },
    },
    model+: if !is_on then {} else {
      text_field_embedder+: { token_embedders+: { frozen: embedder } },
      encoder+: { input_size+: settings.projection_dim },
    },
    trainer+: if !(is_on && self.fine_tune) then {} else {
      optimizer+: { parameter_groups+: [[['transformer_model'], { lr: 3e-5 }]] },
    },
  },
}
