"""Files, lines and tokens. Nothing here imports AllenNLP."""
