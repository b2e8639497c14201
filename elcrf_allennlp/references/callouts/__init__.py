"""Where a paper cites each of its references."""
