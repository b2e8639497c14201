"""Reads and checks what a line of prediction input asks for."""

import json
import logging
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from typing import Any, NamedTuple

from elcrf_allennlp.dataset_readers.base import TaggingReader
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.models.chain_tagger import Query
from elcrf_allennlp.models.label_space import Correction
from elcrf_allennlp.text.documents import Document, Offsets, spaced

logger = logging.getLogger(__name__)

MAX_ALTERNATIVES = 10_000


class Request(NamedTuple):
    document: Document
    query: Query
    given_tokens: Offsets | None = None  # the caller's, where the model reads smaller ones


def parse_line(line: str) -> dict[str, Any]:
    """A line is JSON only if it parses as an object, since a reference may start with `[7]`."""
    line = line.removeprefix("\ufeff").rstrip("\r\n")
    if line.lstrip().startswith("{"):
        try:
            return json.loads(line)
        except (ValueError, RecursionError) as error:
            if line.lstrip().startswith('{"'):
                logger.warning("read as plain text, since it is not JSON (%s): %.80s", error, line)
    return {"text": line}


def parse_request(
    inputs: Mapping[str, Any], defaults: Mapping[str, Any], reader: TaggingReader
) -> Request:
    text, tokens, given = inputs.get("text", inputs.get("sentence")), inputs.get("tokens"), None
    if isinstance(text, str):
        if "\0" in text:
            raise InputError("the text holds a NUL. If the file is UTF-16, use `elcrf predict`")
        document = Document(text, reader.tokenize(text))
    elif text is None and isinstance(tokens, list):
        if not all(isinstance(token, str) and reader.tokenize(token) for token in tokens):
            raise InputError('"tokens" must be strings that are not blank')
        document, given = reader.document_of_tokens(tokens), spaced(tokens)[1]
    else:
        raise InputError(
            f'the input needs a string "text" or a list "tokens"; got {str(inputs)[:200]}'
        )
    return Request(document, parse_query({**defaults, **inputs}, document), given)


def parse_query(inputs: Mapping[str, Any], document: Document) -> Query:
    counts = {key: inputs.get(key, 0) for key in ("nbest", "samples")}
    for key, count in counts.items():
        if type(count) is not int or not 0 <= count <= MAX_ALTERNATIVES:
            raise InputError(f'"{key}" must be a whole number up to {MAX_ALTERNATIVES:,}')
    corrections = []
    for key in ("fixed", "forbidden"):
        spans = inputs.get(key, [])
        if not isinstance(spans, list):
            raise InputError(f'"{key}" must be a list of spans')
        corrections += [_correction(span, document, key == "fixed") for span in spans]
    return Query(corrections, entropy=bool(inputs.get("entropy")), **counts)


def _correction(span: Any, document: Document, fixed: bool) -> Correction:
    types = {"start": int, "end": int, "label": str}
    if not isinstance(span, dict) or any(type(span.get(k)) is not t for k, t in types.items()):
        raise InputError(f'a correction needs "label" and character "start" and "end"; got {span}')
    start = bisect_right([end for _, end in document.offsets], span["start"])
    end = bisect_left([start for start, _ in document.offsets], span["end"])
    if start >= end or not 0 <= span["start"] < span["end"] <= len(document.text):
        raise InputError(f"the correction {span} covers no token, or runs past the text")
    return Correction(start, end, span["label"], fixed)
