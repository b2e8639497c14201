"""Write the training configs and the sample corpora into a folder."""

import argparse
from pathlib import Path

from elcrf_allennlp.errors import InputError
from elcrf_allennlp.integration.imports import starter

_PATTERNS = (
    "training_config/**/*.*sonnet",
    "fixtures/*/synthetic*",
    "fixtures/*/synthetic*/*",
    "fixtures/*.txt",
    "fixtures/*.pdf",
    "fixtures/README.md",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path)


def run(arguments: argparse.Namespace) -> None:
    root = starter()
    sources = (path for pattern in _PATTERNS for path in root.glob(pattern) if path.is_file())
    files = {path.relative_to(root): path.read_bytes() for path in sources}
    files[Path(".allennlp_plugins")] = b"elcrf_allennlp.plugin\n"
    for name, content in files.items():
        target = arguments.folder / name
        if target.exists() and target.read_bytes() != content:
            raise InputError("this file exists and differs; nothing was written", str(target))
    for name, content in files.items():
        (arguments.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (arguments.folder / name).write_bytes(content)
    print(f"Wrote {len(files)} files. In {arguments.folder}, try:")
    print("  elcrf train training_config/elcrf_citation.jsonnet -s runs/citation")
