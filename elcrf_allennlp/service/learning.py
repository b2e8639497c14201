""" "Learn from my labels": `elcrf fit --quick` in a process of its own, while labelling goes on."""

import os
import secrets
import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

from typing_extensions import TypedDict

from elcrf_allennlp import load
from elcrf_allennlp.engine.runtime import model_file
from elcrf_allennlp.engine.runtime.manifest import HeldOut
from elcrf_allennlp.engine.shapes import Prediction
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.parser import Parser
from elcrf_allennlp.sources.scratch import scratch_folder
from elcrf_allennlp.web.desk import Learned
from elcrf_allennlp.web.limits import Refusal

COMMAND = [sys.executable, "-m", "elcrf_allennlp", "fit", "--quick"]
_AT_A_TIME = 200  # rows that are read between two reports of progress


class Status(TypedDict):
    progress: str  # the last thing that a running fit said; empty if none is running
    error: str  # why the last fit failed
    model: str  # the name of the last model; empty if there is none
    held_out: HeldOut | None  # its scores, if there were examples enough
    about: str  # what was trained


class _Guesser:
    """It has read the untouched rows before the page asks, so that the page never waits for it."""

    def __init__(self, parser: Parser) -> None:
        self._parser, self._read = parser, dict[str, Prediction]()

    def read(self, texts: Sequence[str]) -> None:
        self._read.update(zip(texts, self._parser.many(texts), strict=True))

    def __call__(self, texts: Sequence[str]) -> list[Prediction]:
        others = iter(list(self._parser.many([text for text in texts if text not in self._read])))
        return [self._read.get(text) or next(others) for text in texts]


class Learning:
    """The last model is held in memory, and a fit's files go when it ends."""

    def __init__(self) -> None:
        self.status = Status(progress="", error="", model="", held_out=None, about="")
        self.learned: Learned | None = None
        self.file = b""
        self._process: subprocess.Popen[str] | None = None
        self._thread: threading.Thread | None = None

    def start(self, examples: str, untouched: Sequence[str]) -> None:
        if self.status["progress"]:
            raise Refusal(409, "a model is being learned already")
        self.status |= {"progress": "Starting.", "error": ""}
        self._thread = threading.Thread(target=self._run, args=(examples, untouched), daemon=True)
        self._thread.start()

    def stop(self) -> None:
        if self._process and self._thread:
            self._process.terminate()
            self._thread.join(10)  # for it to remove the examples

    def _run(self, examples: str, untouched: Sequence[str]) -> None:
        try:
            with scratch_folder() as folder:
                (folder / "labels.jsonl").write_text(examples, "utf-8")
                about = self._fitted(folder)
                file = folder / "model.elcrf"
                guesser, data = _Guesser(load(file)), file.read_bytes()
                held_out = model_file.read(str(file)).manifest.get("held_out")
            for done in range(0, len(untouched), _AT_A_TIME):
                self.status["progress"] = f"Reading the rows: {done:,} of {len(untouched):,}."
                guesser.read(untouched[done : done + _AT_A_TIME])
            self.learned, self.file = Learned(secrets.token_hex(4), guesser), data
            self.status |= {"model": self.learned.name, "held_out": held_out, "about": about}
        except Exception as error:  # the last model stays
            self.status["error"] = error.cause if isinstance(error, InputError) else repr(error)
        finally:
            self.status["progress"] = ""

    def _fitted(self, folder: Path) -> str:
        """Gives the line in which `fit` says what it trained."""
        here = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
        with open(folder / "report.txt", "w") as report:
            self._process = subprocess.Popen(
                [*COMMAND, "labels.jsonl", "-o", "model.elcrf"],
                cwd=folder,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(here)},
                stdout=report,
                stderr=subprocess.PIPE,
                errors="replace",
            )
        with self._process as process:
            for line in filter(None, map(str.strip, process.stderr or ())):
                self.status["progress"] = line[:300].rpartition("labels.jsonl: ")[2]
        if process.returncode:
            raise InputError(
                self.status["progress"] if process.returncode > 0 else "it was stopped"
            )
        lines = (folder / "report.txt").read_text(errors="replace").splitlines()
        return next((line for line in lines if line.startswith(("Trained ", "Chose "))), "")
