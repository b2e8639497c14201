(import 'elcrf_handover.jsonnet') { latent:: false }
