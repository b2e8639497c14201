"""The Embedded-State Latent CRF tagger. Importing this package alone does not load AllenNLP."""
