"""`elcrf predict`: AllenNLP's flags and output, for any encoding, with true line numbers."""

import argparse
import json
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any

from allennlp.common.file_utils import cached_path
from allennlp.predictors import Predictor
from more_itertools import chunked

from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.models.archives import load_archive
from elcrf_allennlp.outputs.destinations import JSON, Destination
from elcrf_allennlp.predictors.tagger import LoadedLine
from elcrf_allennlp.sources.text import read_lines


def predict(arguments: argparse.Namespace) -> None:
    path, target = arguments.input_file, arguments.output_file
    if arguments.multitask_head or path.endswith((".bz2", ".lzma")):
        arguments.func(arguments)
        return
    if arguments.silent and not target:
        raise InputError("--silent without --output-file would write nothing")
    output = Destination(target, JSON, [path, arguments.given_archive])
    options = {key: getattr(arguments, key) for key in ("weights_file", "cuda_device", "overrides")}
    archive = load_archive(arguments.archive_file, **options)
    try:
        extra = json.loads(arguments.predictor_args.strip() or "{}")
        predictor = Predictor.from_archive(
            archive, arguments.predictor, arguments.dataset_reader_choice, extra_args=extra
        )
    except (json.JSONDecodeError, TypeError) as error:
        raise InputError(str(error), "--predictor-args") from error
    failures = count = 0
    with output.opened() if target else nullcontext() as file:
        for number, (shown, result) in enumerate(_results(predictor, arguments)):
            count, failures = number + 1, failures + ("error" in result)
            if file:
                file.write(predictor.dump_line(result))
            if not arguments.silent:
                print(f"input {number}: ", shown)
                print("prediction: ", predictor.dump_line(result))
        output.require(count > failures)
    if failures:
        print(
            f"{failures} could not be tagged, and have an `error` in their place", file=sys.stderr
        )
        raise SystemExit(1)


def _results(predictor: Any, arguments: argparse.Namespace) -> Iterator[tuple[str, Any]]:
    path = arguments.input_file
    if arguments.use_dataset_reader:
        for batch in chunked(predictor._dataset_reader.read(path), arguments.batch_size):
            shown = [""] * len(batch) if arguments.silent else map(str, batch)
            yield from zip(shown, predictor.predict_batch_instance(batch), strict=True)
        return
    lines = read_lines(cached_path(path) if "://" in path else path, True, arguments.encoding)
    filled = (line for line in lines if line.text.strip() or line.problem)
    for batch in chunked((_loaded(predictor, line) for line in filled), arguments.batch_size):
        yield from zip(map(json.dumps, batch), predictor.predict_batch_json(batch), strict=True)


def _loaded(predictor: Any, line: Line) -> Any:
    loaded = predictor.load_line(line.text)
    if isinstance(loaded, LoadedLine):
        loaded.line = line
    elif line.problem:
        raise InputError(line.problem, line.where)
    return loaded
