"""Labelled corpora as documents. The readers in `dataset_readers/` register these."""
