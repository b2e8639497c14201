"""Scoring, cross-validation and significance."""
