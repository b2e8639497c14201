"""Synthetic, labelled references: works, invented or from BibTeX, rendered in real styles."""
