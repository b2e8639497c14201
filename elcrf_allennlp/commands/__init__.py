"""Thin AllenNLP subcommands. Results go to standard output, and logs to standard error."""
