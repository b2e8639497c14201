"""From an archive to a light model."""
