// Frozen RoBERTa beside a config's own features, under its BiLSTM.
{
  model_name:: 'FacebookAI/roberta-base',
  window:: 256,
  transformer:: $.model_name,
}
