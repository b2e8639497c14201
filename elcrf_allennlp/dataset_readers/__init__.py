"""Corpus files to Instances. `formats/` parses; the readers here register and build fields."""
