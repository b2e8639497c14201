"""Parsers from lines to documents. Nothing here imports AllenNLP."""
