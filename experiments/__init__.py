"""The experiments behind docs/results.md. `make reproduce` runs them."""
