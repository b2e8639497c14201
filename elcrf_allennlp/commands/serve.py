"""Serve a model over HTTP, with a page to check and correct its results.

It has routes of its own, listed at /docs, and GROBID's citation routes.
"""

import argparse
import json
import os
import socket
import sys
from typing import Any, cast

from elcrf_allennlp.commands.base import add_rules, positive
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.integration.imports import included
from elcrf_allennlp.jobs.workers import deaf_children
from elcrf_allennlp.references.task import add_crossref_flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model",
        nargs="?",
        help="a .elcrf, or a .tar.gz; by default the shipped parser",
    )
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on")
    parser.add_argument("--port", type=int, default=8070, help="0 takes any free one")
    parser.add_argument("--workers", type=positive, default=1, help="processes")
    parser.add_argument(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="a name that clients use for it",
    )
    parser.add_argument(
        "--allow-origin", action="append", default=[], metavar="URL", help="a site that may call it"
    )
    parser.add_argument(
        "--labels",
        type=lambda text: [label.strip() for label in text.split(",")],
        metavar="A,B,C",
        help="in place of a model, to label text from the start",
    )
    parser.add_argument(
        "--match", choices=["crossref"], help="let users send references to Crossref"
    )
    add_crossref_flags(parser)
    add_rules(parser)


def run(arguments: argparse.Namespace) -> None:
    import uvicorn

    from elcrf_allennlp.service.app import SETTINGS, Settings, as_set

    if arguments.labels and arguments.model:
        raise InputError("a model has its own labels; give either a model or --labels")
    flags = vars(arguments) | {"packages": list(included)}
    settings = cast(Settings, {name: flags[name] for name in Settings.__annotations__})
    app = as_set(settings)
    listener = _listening(arguments.host, arguments.port)
    host = f"[{arguments.host}]" if ":" in arguments.host else arguments.host
    print(f"Serving on http://{host}:{listener.getsockname()[1]}", file=sys.stderr, flush=True)
    options: dict[str, Any] = {
        "access_log": False,
        "log_level": "warning",
        "timeout_graceful_shutdown": 90,
    }
    if arguments.workers == 1:
        uvicorn.Server(uvicorn.Config(app, **options)).run([listener])
        return
    del app
    os.environ[SETTINGS] = json.dumps(settings)
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    factory = "elcrf_allennlp.service.app:from_environment"
    if sys.platform == "win32":  # where uvicorn can't take a socket over, and must open its own
        options.update(host=arguments.host, port=listener.getsockname()[1])
        listener.close()
    else:
        options.update(fd=listener.fileno())
    with deaf_children():
        uvicorn.run(factory, factory=True, workers=arguments.workers, **options)


def _listening(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise InputError(
            f"can't listen on {host}, port {port} ({error}); try another --port"
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a short reply waits 40 ms
    return listener
