"""From a user's files to records, streamed."""
