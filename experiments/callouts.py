"""Scores callouts on real PDFs: `python -m experiments.callouts [dev|test] [MODEL]`.

The shipped model's scores on `test` are written to docs/references/callouts.md.

Of the articles, in the order of their names, the first and every other one are for development.
None is trained on. The gold is the publishers' own, and passes through none of the scored code.
"""

import logging
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from elcrf_allennlp.engine.labels.scoring import Tally
from elcrf_allennlp.outputs.tables import percent, text_table
from elcrf_allennlp.recipes.corpora import json_lines, required
from elcrf_allennlp.references.callouts import tagging
from elcrf_allennlp.references.callouts.findings import findings
from experiments.data import ROOT
from experiments.documents import by_words, jats, results, total

_XREF = re.compile(r'(?s)<xref(?=[^>]*"(?:bibr|ref)")[^>]*rid="([^"]*)"[^>]*>(.*?)</xref>')
_DASH = r"\W*?[-–—−‐]\W*"


class Score(NamedTuple):
    callouts: Tally
    cited: int  # references
    missed: int  # of those, how many got no callout
    false_alarms: int  # and how many were called uncited
    no_entry: int  # callouts that were said to have none


def _text(xml: str) -> str:
    return "".join(etree.HTML(f"<p>{re.sub('<[^>]*>', '', xml)}</p>").itertext())


def gold(body: str, ids: list[str]) -> Iterator[int]:
    """The position of the reference of each callout. A range may be one `xref`, or two."""
    last, done = len(ids), 0
    for xref in _XREF.finditer(body):
        text, between = _text(xref[2]), _text(body[done : xref.start()][-200:])
        own = [ids.index(one) for one in xref[1].split() if one in ids]
        if len(own) == 1 and (ends := re.fullmatch(rf"\W*(\d{{1,3}}){_DASH}(\d{{1,3}})\W*", text)):
            own = list(range(own[0], own[0] + int(ends[2]) - int(ends[1]) + 1))
        if own and re.fullmatch(_DASH, between) and not re.search(r"\d{4}", text):
            yield from range(last + 1, own[0])
        yield from own
        last, done = max(own, default=len(ids)), xref.end()


def style_of(body: str) -> str:
    xrefs = list(_XREF.finditer(body))
    if 2 * sum(bool(re.search(r"\d{4}", _text(one[2]))) for one in xrefs) > len(xrefs):
        return "Names and years"
    around = Counter(mark for one in xrefs for mark in _text(body[: one.start()][-6:] + one[2]))
    mark = max("[(", key=around.__getitem__)
    if 4 * around[mark] < len(xrefs):
        return "Superscripts"
    return "Square brackets" if mark == "[" else "Round brackets"


def scored(name: str, body: str) -> Score:
    """A reference's callouts are right up to the number that the gold has for it."""
    path = required(f"articles/{name}.pdf")
    ours, listed = results(path), path.with_suffix(".xml")
    ids = etree.parse(str(listed), etree.XMLParser(recover=True)).xpath("//ref/@id")
    matched = by_words([one["text"] for one in ours], [words for words, _ in jats(listed)])
    wanted, counts = Counter(gold(body, ids)), [len(one.get("callouts", ())) for one in ours]
    found = Counter({g: counts[f] for g, f in matched.items()})
    said = findings(ours)
    uncited = {one["positions"][0] for one in said if one["kind"] == "never cited"}
    return Score(
        Tally((found & wanted).total(), sum(counts), wanted.total()),
        len(wanted),
        sum(not found[g] for g in wanted),
        sum(matched.get(g) in uncited for g in wanted),
        sum(one["kind"] == "no entry" for one in said),
    )


def report(part: str) -> str:
    articles = sorted(json_lines("callouts/articles.jsonl.gz"), key=lambda one: one["name"])
    by_style, rows = defaultdict(list), []
    for one in articles[part == "test" :: 2]:
        by_style[style_of(one["body"])].append(scored(one["name"], one["body"]))
    every = [score for some in by_style.values() for score in some]
    for style, scores in (*sorted(by_style.items()), ("All", every)):
        tallies, *counts = zip(*scores, strict=True)
        whole = total(tallies)
        shares = map(percent, (whole.precision, whole.recall, whole.f1))
        rows.append([style, len(scores), whole.gold, *shares, *map(sum, counts)])
    columns = ["Style", "PDFs", "Callouts", "Precision", "Recall", "F1", "Cited references"]
    return text_table([*columns, "With no callout", "Called uncited", "No entry"], rows)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    part, tagging.CALLOUTS = (*sys.argv[1:], "dev")[0], (*sys.argv[2:], tagging.CALLOUTS)[0]
    print(table := report(part))
    if sys.argv[1:] == ["test"]:
        page = ROOT / "docs/references/callouts.md"
        block = f"<!-- scores -->\n{table}<!-- end -->"
        text = re.sub("(?s)<!-- scores -->.*<!-- end -->", block, page.read_text("utf-8"))
        page.write_text(text, "utf-8")
