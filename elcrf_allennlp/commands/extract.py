"""`elcrf extract`."""

import argparse
import os
import sys

from allennlp.commands import Subcommand
from more_itertools import countable
from tqdm import tqdm

from elcrf_allennlp import load
from elcrf_allennlp.commands.base import Command, output
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.extraction.splitting import LAYOUTS
from elcrf_allennlp.extraction.writers import WRITERS
from elcrf_allennlp.text.files import find_files

_BY_ENDING = {".json": "csl", ".bib": "bibtex", ".csv": "csv", ".html": "html", ".htm": "html"}


@Subcommand.register("extract")
class Extract(Command):
    """Turn reference lists or handover notes into records.

    The exit status is 1 if some record could not be read; the others are still written.
    """

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("archive", help="a model.tar.gz that you trust")
        parser.add_argument("files", nargs="*", help="files, folders or globs; or standard input")
        parser.add_argument("-o", "--output", help="a file to write, in place of standard output")
        parser.add_argument(
            "-f",
            "--format",
            choices=WRITERS,
            help="by default, from the output's ending, else jsonl",
        )
        parser.add_argument(
            "--layout",
            choices=("auto", *LAYOUTS),
            default="auto",
            help="what separates the records",
        )
        parser.add_argument("--cuda-device", type=int, default=-1, help="the GPU to use, if any")

    def run(self, arguments: argparse.Namespace) -> None:
        paths = arguments.files or ["-"]
        inputs = {os.path.realpath(f) for path in paths if path != "-" for f in find_files(path)}
        if arguments.output and os.path.realpath(arguments.output) in {
            *inputs,
            os.path.realpath(arguments.archive),
        }:
            raise InputError("the output would replace an input", arguments.output)
        extractor = load(arguments.archive, arguments.cuda_device)
        citations = extractor.task == "citation"
        implied = _BY_ENDING.get(os.path.splitext(arguments.output or "")[1].lower(), "jsonl")
        kind = arguments.format or ("jsonl" if implied == "csl" and not citations else implied)
        if kind in ("csl", "bibtex") and not citations:
            raise InputError(f"{kind} needs a model of references; use jsonl, csv or html")
        failures = 0

        def report(error: InputError) -> None:
            nonlocal failures
            failures += 1
            tqdm.write(f"error: {error}", file=sys.stderr)

        found = extractor.files(*paths, layout=arguments.layout, on_error=report)
        with output(arguments.output) as file:
            with tqdm(found, unit=" records", disable=None) as progress:
                counted = countable(progress)
                WRITERS[kind](counted, file, extractor.task)
            if failures and not counted.items_seen:
                raise InputError("nothing could be read")  # so an old output is kept
        if failures:
            print(f"{failures} could not be read; the others were written", file=sys.stderr)
            raise SystemExit(1)
