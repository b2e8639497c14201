import json
import os
import sys
from pathlib import Path
from unittest import mock

import _jsonnet
from allennlp.commands.train import train_model
from allennlp.common import Params

from elcrf_allennlp.__main__ import main

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "fixtures"
TINY = """
    hidden_size:: 16, word_dim:: 8, num_epochs:: 1, num_states:: 130,
    dataset_reader+: {max_instances: 40}, trainer+: {cuda_device: -1},
"""


def config(name, changes="", tiny=True):
    """A training config with absolute data paths, shrunk, and with jsonnet fields laid over it."""
    variables = {"ELCRF_ARCHIVE": os.environ.get("ELCRF_ARCHIVE", "")}
    snippet = f"(import '{name}.jsonnet') + {{ {TINY if tiny else ''} }} + {{ {changes} }}"
    found = _jsonnet.evaluate_snippet(
        str(ROOT / "training_config" / "_"), snippet, ext_vars=variables
    )
    return json.loads(found.replace('"fixtures/', f'"{FIXTURES}/'))


def train(settings, folder, **options):
    train_model(Params(json.loads(json.dumps(settings))), str(folder), **options)
    return Path(folder) / "model.tar.gz"


def elcrf(*arguments):
    """Runs the command line in this process, and returns its exit status."""
    with mock.patch.object(sys, "argv", ["elcrf", *map(str, arguments)]):
        try:
            main()
        except SystemExit as stop:
            return stop.code
    return 0


def written(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path
