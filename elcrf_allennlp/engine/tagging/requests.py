"""Reads and checks what one input asks for."""

import json
import logging
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

from elcrf_allennlp.engine.labels.space import Correction
from elcrf_allennlp.engine.tagging.queries import MAX_SEARCHED_TOKENS, Query
from elcrf_allennlp.engine.text.documents import Document, spaced
from elcrf_allennlp.engine.text.tokens import Offsets
from elcrf_allennlp.errors import MAX_LINE_BYTES, InputError

logger = logging.getLogger(__name__)

MAX_ALTERNATIVES = 10_000
_MAX_TOKENS = {"nbest": MAX_SEARCHED_TOKENS, "samples": 500_000}  # over all the alternatives
OPTIONS = ("nbest", "samples", "entropy", "threshold", "fixed", "forbidden")
_KEYS = {"text", "sentence", "tokens", "id", *OPTIONS}
_PLAIN = Query()


class ParsedRequest(NamedTuple):
    document: Document
    query: Query = _PLAIN
    given_tokens: Offsets | None = None  # the caller's, where the model reads smaller ones


class Reader(Protocol):
    divides_tokens: bool  # whether tokens that a caller gives are tokenized again

    def tokenize(self, text: str) -> Offsets: ...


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


def parse_request(item: object, defaults: Mapping[str, object], reader: Reader) -> ParsedRequest:
    if isinstance(item, str):
        document = _of_text(item, reader)
        return ParsedRequest(document, parse_query(defaults, document) if defaults else _PLAIN)
    if not isinstance(item, Mapping):
        raise InputError(f"an input must be a string or an object; got {type(item).__name__}")
    for key in item.keys() - _KEYS:
        _check_key(str(key))
    text, tokens, given = item.get("text", item.get("sentence")), item.get("tokens"), None
    if isinstance(text, str):
        document = _of_text(text, reader)
    elif text is None and isinstance(tokens, list | tuple):
        if not all(isinstance(token, str) and reader.tokenize(token) for token in tokens):
            raise InputError('"tokens" must be strings that are not blank')
        text, given = spaced(tokens)
        document = _of_text(text, reader) if reader.divides_tokens else Document(text, given)
    else:
        raise InputError(f'the input needs a string "text" or a list "tokens"; got {item!s:.200}')
    return ParsedRequest(document, parse_query({**defaults, **item}, document), given)


def _of_text(text: str, reader: Reader) -> Document:
    if "\0" in text:
        raise InputError("the text holds a NUL. If the file is UTF-16, use `elcrf predict`")
    if len(text) > MAX_LINE_BYTES + 2:  # with a line ending
        raise InputError(f"the text is over {MAX_LINE_BYTES:,} characters")
    return Document(text, reader.tokenize(text))


@lru_cache(maxsize=256)
def _check_key(key: str) -> None:
    """Inputs often carry fields of their own, so only a near miss is an error."""
    for meant in get_close_matches(key.lower(), OPTIONS, 1, 0.8):
        raise InputError(f'there is no key "{key}"; is "{meant}" meant?')
    logger.warning('the key "%.80s" means nothing here, and only "id" is passed through', key)


def parse_query(inputs: Mapping[str, Any], document: Document) -> Query:
    counts = {key: inputs.get(key, 0) for key in _MAX_TOKENS}
    for key, count in counts.items():
        if type(count) is not int or not 0 <= count <= MAX_ALTERNATIVES:
            raise InputError(f'"{key}" must be a whole number up to {MAX_ALTERNATIVES:,}')
        if count * len(document.offsets) > _MAX_TOKENS[key]:
            raise InputError(
                f'"{key}" times the {len(document.offsets):,} tokens is over the limit of '
                f"{_MAX_TOKENS[key]:,}; the most is {_MAX_TOKENS[key] // len(document.offsets):,}"
            )
    if inputs.get("entropy") not in (True, False, None):
        raise InputError('"entropy" must be true or false, without quotes')
    threshold = inputs.get("threshold")
    if threshold is not None and (type(threshold) not in (int, float) or not 0 <= threshold <= 1):
        raise InputError('"threshold" must be a number from 0 to 1')
    corrections = []
    for key in ("fixed", "forbidden"):
        spans = inputs.get(key, [])
        if not isinstance(spans, list | tuple):
            raise InputError(f'"{key}" must be a list of spans')
        corrections += [_correction(span, document, key == "fixed") for span in spans]
    return Query(corrections, entropy=bool(inputs.get("entropy")), threshold=threshold, **counts)


def _correction(span: object, document: Document, fixed: bool) -> Correction:
    types = {"start": int, "end": int, "label": str}
    if not isinstance(span, dict) or any(type(span.get(k)) is not t for k, t in types.items()):
        raise InputError(f'a correction needs "label" and character "start" and "end"; got {span}')
    start = bisect_right(document.offsets, span["start"], key=lambda token: token[1])
    end = bisect_left(document.offsets, span["end"], key=lambda token: token[0])
    if start >= end or not 0 <= span["start"] < span["end"] <= len(document.text):
        raise InputError(f"the correction {span} covers no token, or runs past the text")
    return Correction(start, end, span["label"], fixed)
