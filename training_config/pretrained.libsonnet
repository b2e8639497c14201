// Fine-tunes a pretrained encoder under the chain. Lay it over a config that names a reader and data.
(import 'encoders.libsonnet').fine_tuned
