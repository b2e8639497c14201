"""The `spans` reader."""

import logging
import os
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Optional

from allennlp.data import DatasetReader
from overrides import overrides

from elcrf_allennlp.dataset_readers.base import TaggingReader
from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.sources.corpora.aligning import Mendings, aligned, in_one_case
from elcrf_allennlp.sources.corpora.offsets import Labelled, Mark, of_brat, of_json
from elcrf_allennlp.sources.text import read_lines, read_whole

logger = logging.getLogger(__name__)


@DatasetReader.register("spans")
class SpansReader(TaggingReader):
    """Texts with labelled offsets, as the common labelling tools and data sets keep them.

    # Parameters

    tag_names : the names, in order, of the tags that a Hugging Face data set gives as numbers.
    """

    def __init__(self, tag_names: Optional[list[str]] = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._tag_names = tag_names or []
        self._warned_of: set[tuple[str, str]] = set()

    @overrides
    def _parse(self, files: list[str]) -> list[Document]:
        left_out, name = Counter[str](), files[0] + " and others" * (len(files) > 1)
        return self.aligned(list(self.labelled(files, left_out)), left_out, name)

    def aligned(self, texts: list[Labelled], left_out: Counter[str], name: str) -> list[Document]:
        """With one warning for all that was left out or mended."""
        mendings = Mendings()
        found = [aligned(one, self.tokenize, mendings) for one in in_one_case(texts, mendings)]
        left_out["without a word"] = sum(not document.offsets for document in found)
        notes = [f"texts left out as {why}: {count:,}" for why, count in left_out.items() if count]
        if (said := "; ".join([*notes, *mendings])) and (name, said) not in self._warned_of:
            logger.warning("%s: %s", name, said)
            self._warned_of.add((name, said))
        return [document for document in found if document.offsets]

    def labelled(self, files: list[str], left_out: Counter[str]) -> Iterator[Labelled]:
        """Either file of a brat pair stands for both. Its folder's settings are passed over."""
        stems = {os.path.splitext(path)[0]: None for path in files if is_brat(path)}
        for stem in stems:
            if not os.path.exists(f"{stem}.txt"):
                raise InputError("its text, a .txt of the same name, is missing", f"{stem}.ann")
            text, spans = (
                read_lines(f"{stem}.{end}", encoding=self._encoding) for end in ("txt", "ann")
            )
            yield of_brat(text, spans, f"{stem}.txt")
        for path in (path for path in files if not is_brat(path)):
            if stems and path.endswith((".txt", ".conf")):
                left_out["lacking their .ann"] += path.endswith(".txt")
            elif is_spacy(path):
                yield from _of_spacy(path)
            else:
                lines = read_whole(path, self._encoding)
                yield from of_json(lines, path, self._tag_names, left_out)


def is_spacy(path: str) -> bool:
    return path.endswith(".spacy")


def _of_spacy(path: str) -> Iterator[Labelled]:
    """A text's entities, or else the spans of its span categoriser."""
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    try:
        texts = list(DocBin().from_bytes(Path(path).read_bytes()).get_docs(Vocab()))
    except (ValueError, LookupError, TypeError, OSError, zlib.error) as error:
        raise InputError(f"spaCy can't read this ({error!s:.100})", path) from error
    for number, text in enumerate(texts, 1):
        spans = text.ents or getattr(text, "spans", {}).get("sc", ())
        marks = [Mark(span.start_char, span.end_char, span.label_) for span in spans]
        is_partial = bool(text.ents) and any(token.ent_iob == 0 for token in text)
        yield Labelled(text.text, marks, f"{path}, text {number}", is_partial)


def is_brat(path: str) -> bool:
    stem, ending = os.path.splitext(path)
    return ending in (".txt", ".ann") and os.path.exists(f"{stem}.ann")
