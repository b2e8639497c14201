"""From spans to a CSL-JSON record, with one small normaliser for each kind of field."""
