"""Long-range rules as automata, and the chains that run beside the label's own."""
