"""A trained archive, ready to turn text into records."""

import io
import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from more_itertools import constrained_batches

from elcrf_allennlp.archives import load_archive
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.extraction.splitting import LAYOUTS, Passage, passages
from elcrf_allennlp.predictors.requests import Request
from elcrf_allennlp.predictors.tagger import TaggerPredictor
from elcrf_allennlp.text.files import Line, find_files, read_lines

Prediction = dict[str, Any]
OnError = Callable[[InputError], None]

_WINDOW, _WINDOW_CHARACTERS = 1024, 400_000  # how much is held at once, to be sorted by length
_BATCH_TOKENS = 2048


class Extractor:
    """Each result is a prediction, as `allennlp predict` gives it, with its `file` and `line`."""

    def __init__(self, archive: str | os.PathLike[str], cuda_device: int = -1) -> None:
        loaded = load_archive(archive, cuda_device=cuda_device)
        self._predictor = TaggerPredictor(loaded.model, loaded.validation_dataset_reader)
        self.task = self._predictor.task

    def __call__(self, text: str, layout: str = "auto") -> list[Prediction]:
        """The references of a pasted list, or one note."""
        raw = enumerate(io.StringIO(text.removeprefix("\ufeff"), newline=""), 1)
        lines = (
            Line("text", n, line.rstrip("\r\n"), line[len(line.rstrip("\r\n")) :])
            for n, line in raw
        )
        return list(self._tagged(passages(lines, self._layout(layout)), _raise))

    def files(
        self, *paths: str | os.PathLike[str], layout: str = "auto", on_error: OnError | None = None
    ) -> Iterator[Prediction]:
        """Streams files, folders, globs or "-", in order and in bounded memory.

        A bad record or file raises `InputError`, or is handed to `on_error` and passed over.
        """
        report = on_error or _raise
        return self._tagged(self._read(paths, self._layout(layout), report), report)

    def _layout(self, layout: str) -> str:
        if layout not in ("auto", *LAYOUTS):
            raise InputError(f"the layout must be auto or one of {', '.join(LAYOUTS)}")
        usual = {"citation": "auto", "nursing_handover": "file"}.get(self.task or "", "lines")
        return usual if layout == "auto" else layout

    def _read(self, paths: Iterable[Any], layout: str, report: OnError) -> Iterator[Passage]:
        for path in paths:
            try:
                names = ["-"] if path == "-" else find_files(path)
            except InputError as error:
                report(error)
                continue
            for name in names:
                yield from passages(_lines(name, report), layout)

    def _tagged(self, texts: Iterable[Passage], report: OnError) -> Iterator[Prediction]:
        sized: dict[str, Any] = {"get_len": lambda passage: len(passage.text), "strict": False}
        for window in constrained_batches(texts, _WINDOW_CHARACTERS, _WINDOW, **sized):
            requests: dict[int, Request] = {}
            for i, passage in enumerate(window):
                try:
                    if passage.problem:
                        raise InputError(passage.problem)
                    requests[i] = self._predictor.request({"text": passage.text})
                except InputError as error:
                    report(InputError(error.cause, passage.where))
            found: dict[int, Prediction] = {}
            for batch in _batches({i: len(r.document.offsets) for i, r in requests.items()}):
                found.update(
                    zip(batch, self._predictor.answer([requests[i] for i in batch]), strict=True)
                )
            for i in sorted(found):
                yield {"file": window[i].file, "line": window[i].line, **found[i]}


def _batches(lengths: dict[int, int]) -> Iterator[list[int]]:
    """Longest first, so that a batch's first row says how much padding it needs."""
    order = sorted(lengths, key=lambda i: -lengths[i])
    while order:
        size = max(1, _BATCH_TOKENS // max(1, lengths[order[0]]))
        yield order[:size]
        order = order[size:]


def _lines(name: str, report: OnError) -> Iterator[Line]:
    try:
        yield from read_lines(name, keep_going=True)
    except InputError as error:
        report(error)


def _raise(error: InputError) -> None:
    raise error
