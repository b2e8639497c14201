"""The training data of the shipped models: the open corpora made to agree, and synthetic text."""
