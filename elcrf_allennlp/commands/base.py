"""What the commands share."""

import argparse
import json
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from elcrf_allennlp.engine.rules.kinds import Rule
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.outputs.destinations import JSON, Destination

_CONFIG_READERS = ("allennlp.common.from_params", "allennlp.common.params")


@contextmanager
def one_clear_message() -> Iterator[None]:
    """A user's mistake, or a signal to stop, ends the program with no traceback."""
    try:
        yield
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise SystemExit(1) from None
    except (Exception, KeyboardInterrupt) as error:
        status, message = _explanation(error)
        if not message or os.environ.get("ALLENNLP_DEBUG"):
            raise
        print(message, file=sys.stderr)
        raise SystemExit(status) from None


def _explanation(error: BaseException) -> tuple[int, str]:
    kind = type(error).__name__  # by name, since a light command must not import AllenNLP
    if kind in ("KeyboardInterrupt", "SigTermReceived", "Terminated"):
        return 130 if kind == "KeyboardInterrupt" else 143, "\nStopped."
    if isinstance(error, OSError) and error.filename and error.strerror:
        return 2, f"error: {error.filename}: {error.strerror}"
    if isinstance(error, InputError | OSError) or kind == "ConfigurationError":
        return 2, f"error: {error}"
    # Anything else that goes wrong while a config is read or built is that config's fault.
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    reading = [frame for frame in frames if frame.f_globals.get("__name__") in _CONFIG_READERS]
    if not reading:
        return 1, ""
    place = ""
    for frame in reading:
        place = getattr(frame.f_locals.get("params"), "history", None) or place
    cause = str(error).strip() if isinstance(error, TypeError | RuntimeError) else repr(error)
    return 2, f"error: in the config{f', under {place[:-1]}' if place else ''}: {cause}"


def print_text(text: str) -> None:
    Destination(None, JSON).write(text)


def as_json_text(value: object) -> str:
    return json.dumps(value, indent=2) + "\n"


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def add_encoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoding", help="of the input, such as cp1251; by default, detected")


def add_tag_names(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--tag-names",
        type=lambda text: text.split(","),
        default=[],
        metavar="O,B-A,I-A",
        help="for tags that are given as numbers",
    )


def add_rules(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rules", type=_rules, default=(), help="more rules: a JSON list, or a file of one"
    )


def _rules(text: str) -> list[Rule]:
    try:
        found = json.loads(Path(text).read_bytes() if os.path.isfile(text) else text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"{text} is no JSON, or file of JSON ({error})") from error
    return found if isinstance(found, list) else [found]


def add_workers(parser: argparse.ArgumentParser, jobs: int) -> None:
    parser.add_argument(
        "-j", "--jobs", type=_jobs, default=jobs, help="processes at once; -1 is one for each core"
    )
    parser.add_argument(
        "--backend", choices=("loky", "dask"), default="loky", help="local processes, or Dask"
    )
    parser.add_argument("--address", help="the Dask scheduler; by default a local one")


def _jobs(text: str) -> int:
    return -positive(text[1:]) if text.startswith("-") else positive(text)
