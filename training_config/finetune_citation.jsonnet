// Continues from the archive that $ELCRF_ARCHIVE names, trained by elcrf_citation.jsonnet.
(import 'elcrf_citation.jsonnet') + (import 'finetune.libsonnet') + { archive:: std.extVar('ELCRF_ARCHIVE') }
