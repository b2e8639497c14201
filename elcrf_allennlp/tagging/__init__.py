"""From scores to answers, in numpy: the chain, n-best, and queries as plain data."""
