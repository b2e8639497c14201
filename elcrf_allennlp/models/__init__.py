"""Registered models: the EL-CRF tagger and its baselines."""
