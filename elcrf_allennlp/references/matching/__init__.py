"""Whether two records are one work: to merge repeats, and to check a list against a library."""
