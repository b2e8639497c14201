"""The shipped models' training data: the open corpora made to agree, and synthetic text."""
