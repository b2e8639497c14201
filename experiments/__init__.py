"""The experiments behind docs/taggers/results.md. `make reproduce` runs them."""
