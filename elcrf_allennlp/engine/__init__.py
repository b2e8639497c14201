"""Runs any tagger, on numpy. It knows nothing of references or patients."""
