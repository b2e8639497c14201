"""Publishers' own reference lists, from PubMed Central, as the text that they print."""

import gzip
import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from elcrf_allennlp.references.recipe.corpora import required

_NAMES = ("name", "string-name")
_IDS = {"doi": " doi: {}", "pmid": ""}  # a style sheet adds or drops these
_MOST_OF_A_PUBLISHER = 60  # articles; one publisher has most of them


@cache
def pmc_lists() -> list[list[str]]:
    from lxml import etree

    parser, found, counts = etree.XMLParser(recover=True), [], dict[str, int]()
    with gzip.open(required("pmc/tagged.jsonl.gz"), "rt", encoding="utf-8") as file:
        for article in map(json.loads, file):
            counts[article["publisher"]] = count = counts.get(article["publisher"], 0) + 1
            if count <= _MOST_OF_A_PUBLISHER:
                refs = (etree.fromstring(ref, parser) for ref in article["references"])
                cited = (one for ref in refs for one in ref.iter("mixed-citation"))
                found.append([text for text in map(_text, cited) if len(text) > 15])
    return [texts for texts in found if texts]


def _text(citation: Any) -> str:
    return re.sub(r" (?=[,.;:)])|(?<=\() ", "", " ".join("".join(_parts(citation)).split()))


def _parts(element: Any) -> Iterator[str]:
    """Where two elements meet with no mark, a style sheet would have put one."""
    yield element.text or ""
    for child in element:
        if not isinstance(child.tag, str):  # a comment
            yield child.tail or ""
            continue
        inside = "".join(_parts(child))
        yield _IDS.get(child.get("pub-id-type"), "{}").format(inside)
        following = child.getnext()
        if (child.tail or "").strip() or following is None:
            yield child.tail or ""
        else:
            yield ", " if child.tag in _NAMES and following.tag in _NAMES else " "
