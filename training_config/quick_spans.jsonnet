// A head and a CRF over a frozen encoder, which runs once. `elcrf fit --quick` starts here.
(import 'pretrained_spans.jsonnet') + (import 'encoders.libsonnet').frozen + { model_name:: 'FacebookAI/roberta-base' }
