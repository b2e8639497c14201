"""Scores a reference parser's records: `python -m experiments.parser MODEL [dev|test]`.

The gold values are the corpora's own tags, and pass through none of the code that makes records.
"""

import html
import re
import sys
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

import elcrf_allennlp
from elcrf_allennlp.engine.labels.scoring import Tally
from elcrf_allennlp.outputs.tables import percent, text_table
from elcrf_allennlp.references.recipe import corpora

FIELDS = (
    *("author", "editor", "title", "container-title", "issued", "volume", "issue", "page"),
    *("publisher", "publisher-place"),
)
_OF_TAG = {
    **dict.fromkeys(("author", "collaboration"), "author"),
    **dict.fromkeys(("journal", "container-title", "source"), "container-title"),
    **dict.fromkeys(("publisher", "institution"), "publisher"),
    **dict.fromkeys(("date", "year"), "issued"),
    **dict.fromkeys(("pages", "fpage"), "page"),
    **{"location": "publisher-place"},
    **{field: field for field in ("editor", "title", "volume", "issue")},
}
_PEOPLE = r"and|und|et|al|y|in|eds?|editors?|edited|by|hrsg|hg|dir|others|with"
_FILLERS = {
    "author": rf"\b(?:{_PEOPLE})\b",
    "editor": rf"\b(?:{_PEOPLE})\b",
    "container-title": r"^\W*in\b",
    "page": r"(?<![a-z])(?:pp?|pages?|s)(?![a-z\d])|^\W*pp",
    **dict.fromkeys(
        ("volume", "issue"), r"(?<![a-z])(?:vols?|volume|v|n[or]?|issue|bd|jg|heft)(?![a-z])"
    ),
}
_SETS = {
    "grobid": "GROBID",
    "gold": "AnyStyle gold",
    "good": "AnyStyle good",
    "core": "AnyStyle core",
}


class Case(NamedTuple):
    text: str
    gold: dict[str, str]
    fields: Sequence[str] = FIELDS  # those that its corpus tags


def essence(field: str, text: str) -> str:
    """Its letters and digits. People's are sorted, since a record turns names round."""
    plain = "".join(
        c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c)
    )
    if field == "issued":
        return max(re.findall(r"(?<!\d)\d{4}(?!\d)", plain), default="")
    kept = re.sub(r"[\W_]", "", re.sub(_FILLERS.get(field, "$"), "", plain.replace("ı", "i")))
    return "".join(sorted(kept)) if field in ("author", "editor") else kept


def _gold(tagged: Iterable[tuple[str, str]]) -> dict[str, str]:
    texts = defaultdict(list)
    for text, tag in tagged:
        if tag == "lpage" and texts["page"]:
            texts["page"][-1] += text
        texts[_OF_TAG.get(tag, "")].append(text)
    gathered = ("author", "editor")
    return {
        f: " ".join(found if f in gathered else found[:1]) for f, found in texts.items() if found
    }


def cases(part: str) -> dict[str, list[Case]]:
    found: dict[str, list[Case]] = {name: [] for name in _SETS.values()}
    for source, _, pieces in corpora.references([part]):
        text = "".join(text for text, _ in pieces).strip()
        if source == "grobid":
            found[_SETS[source]].append(Case(text, _gold(pieces)))
        else:  # AnyStyle's volume holds the issue, and its source is a database
            gold = _gold(piece for piece in pieces if piece.label != "source")
            found[_SETS[source]].append(Case(text, gold, [f for f in FIELDS if f != "issue"]))
    return {**found, "EXCITE": list(_excite(part))}


def papers(part: str) -> list[Any]:
    """Every other paper is for development. None is trained on."""
    return sorted((corpora.data_folder() / "papers").glob("*.pdf"))[part == "test" :: 2]


def _excite(part: str) -> Iterator[Case]:
    """It tags a corporate author as `editor`, some books as `source`, and no place."""
    for paper in papers(part):
        for line in filter(str.strip, paper.with_suffix(".tagged").read_text("utf-8").splitlines()):
            tagged = [
                (re.sub("<[^>]*>", "", text), tag)
                for tag, text in re.findall(r"<([\w-]+)>(.*?)</\1>", line)
            ]
            text = html.unescape(re.sub(r"</?[\w-]+>", "", line))
            gold = _gold((html.unescape(value), tag) for value, tag in tagged)
            if "author" not in gold and not re.search(r"(?i)\b(hrsg|hg|eds?)\b", text):
                gold["author"] = gold.pop("editor", "")
            if "title" not in gold:
                gold["title"] = gold.pop("container-title", "")
            yield Case(text, gold, FIELDS[:-1])


def _found(record: Mapping[str, Any], field: str, fields: Sequence[str]) -> str:
    value = record.get(field, "")
    if field == "volume" and "issue" not in fields:
        return value + record.get("issue", "")
    if isinstance(value, list):
        return " ".join(part for name in value for part in name.values())
    return str(value["date-parts"][0][0]) if isinstance(value, dict) else value


def judged(parser: Any, some: Sequence[Case]) -> Iterator[tuple[str, str, str, float, Case]]:
    """Each field's name, the value found, the gold value, the confidence and the case."""
    for case, result in zip(some, parser.many(case.text for case in some), strict=True):
        for field in case.fields:
            ours = essence(field, _found(result["record"], field, case.fields))
            gold = essence(field, case.gold.get(field, ""))
            yield field, ours, gold, result["confidence"].get(field, 1.0), case


def calibration_error(confidences: Sequence[float], right: Sequence[bool]) -> float:
    """Expected, over ten bins of equal width."""
    bins = np.minimum(np.multiply(confidences, 10).astype(int), 9)
    return np.abs(np.bincount(bins, np.subtract(confidences, right))).sum() / len(bins)


def report(parser: Any, part: str) -> str:
    sets, counts, sure = cases(part), Counter[tuple[str, str, int]](), defaultdict(list)
    for name, some in sets.items():
        for field, ours, gold, confidence, _ in judged(parser, some):
            for i, counted in enumerate((ours and ours == gold, ours, gold)):
                counts.update({(name, f, i): bool(counted) for f in (field, "All")})
            for key in (name, "All") if ours else ():
                sure[key].append((confidence, ours == gold))

    def f1(name: str, field: str) -> str:
        tally = Tally(*(counts[name, field, i] for i in range(3)))
        return percent(tally.f1) if tally.gold else ""

    rows = [["References", *(f"{len(some):,}" for some in sets.values())]]
    rows += [[field, *(f1(name, field) for name in sets)] for field in (*FIELDS, "All")]
    errors = {
        key: f"{calibration_error(*zip(*pairs, strict=True)):.3f}" for key, pairs in sure.items()
    }
    rows.append(["Calibration error", *(errors.get(name, "") for name in sets)])
    return text_table(["", *sets], rows) + f"\n\nThe calibration error over all is {errors['All']}."


if __name__ == "__main__":
    print(report(elcrf_allennlp.load(sys.argv[1]), (*sys.argv[2:], "dev")[0]))
