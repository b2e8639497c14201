"""Labels as strings: nesting, spans, legal transitions, and scores."""
