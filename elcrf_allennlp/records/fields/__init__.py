"""One small normaliser for each kind of field: from what a style printed to a CSL value."""
