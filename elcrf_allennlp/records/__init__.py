"""Predicted spans to records, and records to files."""
