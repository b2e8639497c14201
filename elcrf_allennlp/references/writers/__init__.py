"""A CSL-JSON record in each bibliographic format."""
