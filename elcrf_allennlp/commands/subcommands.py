"""Registers our commands with AllenNLP's own command line."""

import argparse
import logging
import os

from allennlp.commands import Subcommand
from overrides import overrides

from elcrf_allennlp.commands.base import one_clear_message
from elcrf_allennlp.commands.cli import COMMANDS, add_command, command
from elcrf_allennlp.integration.imports import include


class _Ours(Subcommand):
    @overrides(check_signature=False)
    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        subparser = add_command(parser, self.name)
        subparser.set_defaults(func=self._run)
        return subparser

    def _run(self, arguments: argparse.Namespace) -> None:
        if "ALLENNLP_LOG_LEVEL" not in os.environ:
            logging.getLogger("allennlp").setLevel(logging.WARNING)
        with one_clear_message():
            include(arguments.include_package)
            command(self.name).run(arguments)


for _name in COMMANDS:
    Subcommand.register(_name)(type(_name, (_Ours,), {"__module__": __name__}))
