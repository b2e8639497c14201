"""The commands, as plain functions. Results go to standard output, and logs to standard error.

Each module has `add_arguments` and `run`, and its docstring is its help. One that needs AllenNLP
imports it in `run`.
"""
