"""Text as lines, passages and tokens, and what a model sees of each."""
