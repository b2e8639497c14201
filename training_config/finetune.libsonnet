// Continues from an archive. Lay it over the config that trained the archive:
//   (import 'elcrf_columns.jsonnet') + (import 'finetune.libsonnet') + { archive:: 'old/model.tar.gz' }
// New words and labels are added; the old ones keep their weights.
{
  archive:: error 'set `archive` to the model.tar.gz to start from',
  num_epochs:: 10,
  learning_rate:: super.learning_rate / 2,
  chain_learning_rate:: $.learning_rate,
  vocabulary+: { extend: $.archive },
  model+: { pretrained_file: $.archive },
}
