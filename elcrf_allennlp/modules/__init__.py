"""Registered indexers, embedders, encoders, heads and decoders."""
