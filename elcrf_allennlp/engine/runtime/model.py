"""An exported model, ready to tag. It is safe across threads, and pickles."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from elcrf_allennlp.engine.chain.sums import NumpyChain, Transitions
from elcrf_allennlp.engine.labels.schemes import KINDS, Scheme
from elcrf_allennlp.engine.labels.space import LabelSpace
from elcrf_allennlp.engine.rules.automata import Automaton, compiled
from elcrf_allennlp.engine.rules.kinds import Rule
from elcrf_allennlp.engine.rules.ruled import RuledChain
from elcrf_allennlp.engine.rules.sides import EXACT_STATES, Side, rule_side, rule_tables
from elcrf_allennlp.engine.runtime.manifest import Decoder, Input, Manifest
from elcrf_allennlp.engine.runtime.model_file import Encoder, ModelFile, damaged, read
from elcrf_allennlp.engine.runtime.threads import on_every_core
from elcrf_allennlp.engine.text import features
from elcrf_allennlp.engine.text.stretches import Lengths
from elcrf_allennlp.engine.text.tokens import Offsets, find_tokens
from elcrf_allennlp.engine.text.word_pieces import Pieces, WordPieces
from elcrf_allennlp.errors import InputError

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

Indexer = Callable[[Sequence[list[str]]], np.ndarray]  # to all tokens' ids or vectors
_TYPES = {"f": np.float32, "i": np.int64, "u": np.int64}  # that a graph takes, by kind
# A tensor whose weights are in another file has the key "location", after its length. ONNX Runtime
# would read that file. However the length is spelt, its last byte is 8 or 0.
_EXTERNAL_DATA = re.compile(rb"location(?<=[\x00\x08]location)")


class ExportedModel:
    def __init__(self, stored: ModelFile, name: str = "", rules: Sequence[Rule] = ()) -> None:
        """`rules` are added to the model's own."""
        self._source = stored, name, rules
        self._stored = stored
        self._rules: list[Automaton] = []
        self._tables: list[tuple[np.ndarray, ...]] = []
        try:
            self._prepare(stored.manifest)
            self.infer([["."]]).decode()
        except InputError as error:
            raise InputError(error.cause, name) from error
        except Exception as error:  # ONNX Runtime's errors share no narrower class
            raise damaged(error, name) from error
        if every := [*stored.manifest.get("rules", ()), *rules]:
            self._rules = compiled(every, self.space)
            self._tables = list(map(rule_tables, self._rules))

    def __reduce__(self) -> tuple[object, ...]:
        return ExportedModel, self._source

    def with_its_rules(self) -> ModelFile:
        stored, _, added = self._source
        rules = [*stored.manifest.get("rules", ()), *added]
        return stored._replace(manifest=stored.manifest | {"rules": rules}) if added else stored

    def _prepare(self, manifest: Manifest) -> None:
        self.task_name = manifest["task"]
        self.space = LabelSpace(manifest["labels"], Scheme(**manifest["scheme"]))
        self.divides_tokens = bool(manifest["divides_tokens"])
        self.tokenizer_name, self._decoder = manifest["tokenizer"], manifest["decoder"]
        encoders = iter(self._stored.encoders)
        self._indexers = {name: _indexer(one, encoders) for name, one in manifest["inputs"].items()}
        self.is_quick = not self._stored.encoders
        self.tokenize(".")
        steps, start, end = self._stored.arrays
        sizes = np.array(manifest["states_per_label"], np.int64)
        states = sizes.sum()
        if (
            [part.shape for part in (steps, start, end)] != [(states, states), (states,), (states,)]
            or not all((part < np.inf).all() for part in (steps, start, end))
            or len(sizes) != len(self.space.labels)
            or self.space.scheme.kind not in KINDS
            or self._decoder["type"] not in ("posterior", "viterbi")
        ):
            raise ValueError("its manifest and its arrays don't fit together")
        self._transitions = Transitions(steps, start, end, sizes)
        self._chains = [list(map(np.array, one)) for one in manifest.get("chains", ())]
        self._exact_states = manifest.get("exact_states", EXACT_STATES)
        self._session = _session(self._stored.graph)

    def tokenize(self, text: str) -> Offsets:
        return find_tokens(self.tokenizer_name, text)

    def emissions(self, rows: Sequence[list[str]]) -> list[np.ndarray]:
        """The (batch, time, states) scores, their softmax, and the rows' lengths."""
        lengths = np.array([len(row) for row in rows], np.int64)
        live = np.arange(lengths.max()) < lengths[:, None]
        inputs = {"mask": live}
        for name, indexer in self._indexers.items():
            ids = indexer(rows)
            inputs[name] = np.zeros((*live.shape, *ids.shape[1:]), _TYPES[ids.dtype.kind])
            inputs[name][live] = ids
        return [*self._session.run(None, inputs), lengths]

    def infer(self, rows: Sequence[list[str]], allowed: np.ndarray | None = None) -> "Decoded":
        found = self._chain(*self.emissions(rows))
        found = found if allowed is None else found.constrained(allowed)
        return Decoded(found, self._decoder, self.space)

    def _chain(
        self, emissions: np.ndarray, factors: np.ndarray, lengths: np.ndarray
    ) -> NumpyChain | RuledChain:
        if not (self._rules or self._chains):
            return NumpyChain(emissions, lengths, self._transitions, factors)
        sizes = [len(self._transitions.start), *(len(start) for _, start, _ in self._chains)]
        own, *beside = np.split(emissions, np.cumsum(sizes)[:-1], 2)
        plain = NumpyChain(own, lengths, self._transitions, None if beside else factors)
        sides = []
        for rule, tables in zip(self._rules, self._tables, strict=True):
            nothing = np.zeros((*own.shape[:2], len(rule.owed)))
            sides.append(rule_side(tables, 0 if rule.is_hard else rule.penalty, nothing))
        sides += [
            Side(moves, start, end, part.astype(float))
            for (moves, start, end), part in zip(self._chains, beside, strict=True)
        ]
        return RuledChain(plain, sides, self._rules, self._exact_states)


@cache
def shipped(path: str) -> ExportedModel:
    """One that comes with the package, and so never changes."""
    return ExportedModel(read(path), path)


class Decoded:
    """A numpy chain with its decoder."""

    @staticmethod
    def generator() -> "np.random.Generator":
        return np.random.default_rng()

    def __init__(self, found: NumpyChain | RuledChain, decoder: Decoder, space: LabelSpace) -> None:
        self.probability, self.span_probability = found.probability, found.span_probability
        self.of_row, self.approximate, self.decode = found.of_row, found.approximate, found.viterbi
        self.chain = found
        if decoder["type"] == "posterior":
            weights = None
            if space.outside is not None and decoder["outside_weight"] != 1:
                weights = np.ones(len(space.labels), np.float32)
                weights[space.outside] = decoder["outside_weight"]
            self.decode = partial(found.posterior_decode, weights)


def _indexer(one: Input, encoders: Iterator[Encoder]) -> Indexer:
    if one["type"] == "pretrained":
        return _word_vectors(next(encoders), one["window"], one.get("lengths"))
    if of_rows := features.OF_SEQUENCES.get(one["type"]):
        return lambda rows: np.concatenate([of_rows(row) for row in rows])
    if one["type"] == "word":
        ids = {word: i for i, word in enumerate(one["words"])}
        settings = ids, one["unknown"], one["lowercase"], one["zero_digits"]
        return lambda rows: np.array(features.word_ids(chain.from_iterable(rows), *settings))
    of_words = features.OF_WORDS[one["type"]]
    return lambda rows: of_words(chain.from_iterable(rows))


def _word_vectors(encoder: Encoder, window: int, lengths: Sequence[int] | None) -> Indexer:
    word_pieces = WordPieces(
        encoder.tokenizer.decode(), window, Lengths(*lengths) if lengths else None
    )
    session = _session(encoder.graph)

    def of_window(pieces: np.ndarray) -> np.ndarray:
        return session.run(None, {"pieces": pieces})[0]

    def of_rows(rows: Sequence[list[str]]) -> np.ndarray:
        pieces = list(map(word_pieces, rows))
        windows = [one.windows() for one in pieces]
        vectors = iter(on_every_core(of_window, list(chain.from_iterable(windows))))
        joined = (np.concatenate([next(vectors) for _ in own]) for own in windows)
        return np.concatenate(list(map(Pieces.means, pieces, joined, map(len, rows))))

    return of_rows


def _session(graph: bytes) -> "InferenceSession":
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    if _EXTERNAL_DATA.search(graph):
        raise ValueError("its graph would read weights from another file")
    options.add_session_config_entry("session.load_model_format", "ONNX")  # what was just checked
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
