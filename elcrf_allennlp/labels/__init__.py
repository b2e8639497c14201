"""Labels as strings: nesting, spans, legal transitions and the share of states. Pure Python."""
