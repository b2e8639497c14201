"""The `citation` reader."""

import itertools
import unicodedata
from collections.abc import Iterator

from allennlp.data import DatasetReader
from overrides import overrides

from elcrf_allennlp.dataset_readers.base import TaggingReader
from elcrf_allennlp.dataset_readers.tokenizers import CitationTokenizer
from elcrf_allennlp.engine.text.documents import Document
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.sources.corpora.markup import parse_markup
from elcrf_allennlp.sources.corpora.xml_corpus import parse_xml
from elcrf_allennlp.sources.file_kinds import TAG, XML_START


@DatasetReader.register("citation")
class CitationReader(TaggingReader):
    """References in UMass's nested markup, Cora's flat markup, AnyStyle's XML or GROBID's TEI."""

    default_tokenizer = CitationTokenizer
    task_name = "citation"
    divides_tokens = True

    @overrides
    def _parse(self, files: list[str]) -> Iterator[Document]:
        for path in files:
            lines = (
                line._replace(text=unicodedata.normalize("NFC", line.text))
                for line in self._lines(path)
                if self.tokenize(line.text[:200]) or line.text[200:].strip()
            )
            first = next(lines, None)
            if first is None:
                continue
            rest = itertools.chain([first], lines)
            if XML_START.match(first.text):
                yield from parse_xml(rest, path, self.tokenize)
                continue
            for line in rest:
                if not TAG.search(line.text):
                    raise InputError(_untagged(line.text), line.where)
                document = parse_markup(line.text, self.tokenize, line.where)
                if not document.offsets:
                    raise InputError("the line has tags but no text", line.where)
                yield document


def _untagged(text: str) -> str:
    if "\t" in text.strip():
        return "this looks like a file of columns; use the `columns` or `nursing_handover` reader"
    return (
        "the line has no tags such as <title>. If it is a heading, remove it; if it is unlabelled, "
        "wrap it in <?> and </?>. To tag raw references, predict without --use-dataset-reader"
    )
