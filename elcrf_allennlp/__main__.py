"""`elcrf`: AllenNLP's command line with this plugin loaded, so that it works from any folder."""

import json
import logging
import os
import sys
import tempfile
import warnings
from importlib import import_module
from pathlib import Path

from elcrf_allennlp.text.files import read_lines


def main() -> None:
    level = os.environ.setdefault("ALLENNLP_LOG_LEVEL", "WARNING")
    logging.basicConfig(format="%(levelname)s: %(message)s", level=level)
    warnings.filterwarnings("ignore", category=FutureWarning, module="allennlp")
    try:
        import_module("elcrf_allennlp.plugin")
    except ModuleNotFoundError as error:
        sys.exit(f"error: {error}")

    from allennlp.commands import parse_args
    from allennlp.commands.evaluate import evaluate_from_args
    from allennlp.commands.train import train_model_from_args
    from allennlp.common.util import import_module_and_submodules, install_sigterm_handler

    from elcrf_allennlp.archives import opened_archive
    from elcrf_allennlp.commands.base import one_clear_message, write_json

    install_sigterm_handler()
    parser, arguments = parse_args("elcrf")
    if "func" not in arguments:
        parser.print_help()
        return
    if "include_package" in arguments:  # distributed workers start afresh, and import these
        arguments.include_package.append("elcrf_allennlp.plugin")
    with one_clear_message():
        for package in getattr(arguments, "include_package", ()):
            import_module_and_submodules(package)
        archive = getattr(arguments, "archive_file", None)
        if archive and "://" not in archive:
            with opened_archive(archive):  # AllenNLP's own commands would fail obscurely
                pass
        with tempfile.TemporaryDirectory() as scratch:
            if getattr(arguments, "use_dataset_reader", None) is False:
                arguments.input_file = _as_utf8(arguments.input_file, scratch)
            result = arguments.func(arguments)
        # AllenNLP gives the scores only in its log, which is quiet here.
        if arguments.func is evaluate_from_args:
            write_json(result, None)
        elif arguments.func is train_model_from_args and not arguments.dry_run:
            _report_training(Path(arguments.serialization_dir))


def _report_training(folder: Path) -> None:
    if not (folder / "metrics.json").exists():  # a distributed run keeps it on its first node
        return
    for name, value in json.loads((folder / "metrics.json").read_text("utf-8")).items():
        if name.startswith("best_validation_") and name.endswith("_f1"):
            print(f"{name}: {value:.4f}")
    print(f"The model is {folder / 'model.tar.gz'}")


def _as_utf8(path: str, folder: str) -> str:
    """A clean copy of `predict`'s input, since AllenNLP reads nothing but UTF-8."""
    if not os.path.isfile(path) or path.endswith((".bz2", ".lzma")):
        return path
    copy = os.path.join(folder, "input.txt")
    with open(copy, "w", encoding="utf-8") as file:
        file.writelines(line.text + "\n" for line in read_lines(path))
    return copy


if __name__ == "__main__":
    main()
