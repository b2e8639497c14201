"""The training data of the models that `references/` ships: the open corpora made to agree, and
synthetic text. It is in no light install."""
