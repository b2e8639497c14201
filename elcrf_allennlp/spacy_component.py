"""`nlp.add_pipe("elcrf", config={"model": PATH})`. spaCy finds this through its entry point."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from elcrf_allennlp import InputError, load
from elcrf_allennlp.engine.shapes import Span
from elcrf_allennlp.parser import Parser
from elcrf_allennlp.sources.scratch import scratch_folder

_STORED = "model.elcrf"


class Tagger:
    """Sets `doc.ents`, and puts every span in `doc.spans[name]`, with its confidence in that
    group's `attrs["scores"]`. Entities that an earlier component has set are kept."""

    def __init__(self, nlp: Language, name: str, model: str) -> None:
        self.name, self._path = name, model

    @cached_property
    def parser(self) -> Parser:
        """Loaded late, since a saved pipeline has its own copy and the first may be gone."""
        return load(self._path)

    @property
    def labels(self) -> tuple[str, ...]:
        """spaCy asks for these before it has restored a saved model, too."""
        is_there = "parser" in vars(self) or Path(self._path).exists()
        return tuple(self.parser.model.space.fields) if is_there else ()

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            for doc, result in zip(batch, self.parser.many(d.text for d in batch), strict=True):
                if "error" in result:
                    raise InputError(result["error"], f"the text {doc.text[:40]!r}")
                yield self._marked(doc, result["spans"])

    def _marked(self, doc: Doc, found: list[Span]) -> Doc:
        """A span that ends inside one of spaCy's tokens takes that token whole. Of two that then
        overlap, the surer is the entity."""
        spans: list[Any] = [  # none is None, since the ends may expand
            doc.char_span(one["start"], one["end"], one["label"], alignment_mode="expand")
            for one in found
        ]
        doc.spans[self.name] = spans
        doc.spans[self.name].attrs["scores"] = [one["confidence"] for one in found]
        doc.spans[self.name].attrs["offsets"] = [(one["start"], one["end"]) for one in found]
        entities, outer, end = list(doc.ents), [], 0
        for span, one in zip(spans, found, strict=True):
            if one["start"] >= end:
                outer.append((one["confidence"], span))
                end = one["end"]
        taken = {token.i for entity in entities for token in entity}
        for _, span in sorted(outer, key=lambda pair: -pair[0]):
            if taken.isdisjoint(tokens := range(span.start, span.end)):
                entities.append(span)
                taken.update(tokens)
        doc.ents = entities
        return doc

    def to_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        self.parser.save(Path(path, _STORED))

    def from_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> "Tagger":
        self.parser = load(Path(path, _STORED))
        return self

    def to_bytes(self, exclude: Iterable[str] = ()) -> bytes:
        with scratch_folder() as folder:
            self.to_disk(folder)
            return (folder / _STORED).read_bytes()

    def from_bytes(self, content: bytes, exclude: Iterable[str] = ()) -> "Tagger":
        with scratch_folder() as folder:
            (folder / _STORED).write_bytes(content)
            return self.from_disk(folder)


if hasattr(Language, "factory"):  # AllenNLP imports every module, also beside spaCy 2
    Language.factory("elcrf", func=Tagger, assigns=["doc.ents", "doc.spans", "token.ent_type"])
