"""What the subcommands share."""

import argparse
import io
import json
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from allennlp.commands import Subcommand
from allennlp.common.checks import ConfigurationError
from allennlp.models.archival import Archive
from overrides import overrides

from elcrf_allennlp.dataset_readers.base import TaggingReader, tagging_reader
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.text.documents import Document
from elcrf_allennlp.text.files import replacing


class Command(Subcommand):
    """The first line of a subclass's docstring is its help."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        raise NotImplementedError

    def run(self, arguments: argparse.Namespace) -> None:
        raise NotImplementedError

    @overrides(check_signature=False)
    def add_subparser(self, parser: Any) -> argparse.ArgumentParser:
        description = self.__doc__ or ""
        subparser = parser.add_parser(
            self.name, description=description, help=description.splitlines()[0]
        )
        self.add_arguments(subparser)
        subparser.set_defaults(func=self._run)
        return subparser

    def _run(self, arguments: argparse.Namespace) -> None:
        if "ALLENNLP_LOG_LEVEL" not in os.environ:
            logging.getLogger("allennlp").setLevel(logging.WARNING)
        with one_clear_message():
            self.run(arguments)


@contextmanager
def one_clear_message() -> Iterator[None]:
    """A user's mistake ends the program with its message, and no traceback."""
    try:
        yield
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise SystemExit(1) from None
    except (InputError, ConfigurationError, OSError) as error:
        if os.environ.get("ALLENNLP_DEBUG"):
            raise
        print(f"error: {error}", file=sys.stderr)
        raise SystemExit(2) from None


@contextmanager
def output(path: str | None) -> Iterator[IO[str]]:
    """A file that appears only once it is whole, or standard output. Both take UTF-8."""
    if path and path != "-":
        if os.path.isdir(path) or not os.path.isdir(os.path.dirname(path) or "."):
            raise InputError("can't be written: it is a folder, or its folder is missing", path)
        with replacing(path) as file:
            yield file
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    yield sys.stdout
    sys.stdout.flush()


def write_json(value: Any, path: str | None) -> None:
    with output(path) as file:
        file.write(json.dumps(value, indent=2) + "\n")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def labelled_data(archive: Archive, data: str | None) -> tuple[TaggingReader, list[Document]]:
    """The archive's reader, and the documents of `data` or else of its validation data."""
    reader = tagging_reader(archive.validation_dataset_reader)
    path = data or archive.config.get("validation_data_path", None)
    if path is None:
        raise InputError("the archive names no validation data; pass --data")
    try:
        return reader, reader.documents(path)
    except InputError as error:
        remedy = "" if data else " (this is the archive's validation data; --data gives other)"
        raise InputError(error.cause + remedy, error.where) from error
