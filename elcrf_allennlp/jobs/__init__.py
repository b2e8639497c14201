"""Large jobs: in order, in bounded memory, on several workers, and resumable."""
