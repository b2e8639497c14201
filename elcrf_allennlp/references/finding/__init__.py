"""From a list's or a paper's lines to its references."""
