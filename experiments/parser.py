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
from lxml import etree

import elcrf_allennlp
from elcrf_allennlp.engine.labels.scoring import Tally
from elcrf_allennlp.outputs.tables import percent, text_table
from elcrf_allennlp.recipes import corpora, parser_data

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
_OF_JATS = dict.fromkeys(("article-title", "chapter-title", "part-title"), "title")
_OF_JATS |= {"publisher-name": "publisher", "publisher-loc": "location", "conf-name": "source"}
# In their own case, since Y and ED may be initials.
_IN_ANY_CASE = "(?i:and|und|editors?|edited|hrsg|others|with)"
_PEOPLE = rf"\b(?:y|et|al|by|dir|ET AL|[iI]n|[eE]ds?|[hH]g|{_IN_ANY_CASE})\b"
_FILLERS = {
    "title": r"\[internet\]",
    "container-title": r"^\W*in\b|\[internet\]",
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
    "journal": "PMC articles",
    "pmc": "PMC others",
    "venice": "Venice",
}
# A publisher's type, and those of CSL that it covers. Publishers call a thesis, a report
# and any part of a book a book.
_KINDS = {
    "journal": ["article-journal"],
    "book": ["book", "thesis", "report"],
    "part of a book": ["chapter", "paper-conference"],
    "confproc": ["paper-conference"],
    "newspaper": ["article-newspaper"],
    "legal-doc": ["legislation", "legal_case"],
    **{kind: [kind] for kind in ("thesis", "report", "patent", "software", "webpage")},
}
_FEWEST_OF_A_KIND = 5


class Case(NamedTuple):
    text: str
    gold: dict[str, str]
    fields: Sequence[str] = FIELDS  # those that its corpus tags
    kind: str = ""
    people: Sequence[tuple[str, str]] = ()  # the authors' family and given names


def essence(field: str, text: str) -> str:
    """Its letters and digits. People's are sorted, since a record turns names round."""
    text = re.sub(_PEOPLE, "", text) if field in ("author", "editor") else text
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
        texts[_OF_TAG.get(tag.partition("/")[0], "")].append(text)
    gathered = ("author", "editor")
    return {
        f: " ".join(found if f in gathered else found[:1]) for f, found in texts.items() if found
    }


def cases(part: str) -> dict[str, list[Case]]:
    found: dict[str, list[Case]] = {name: [] for name in _SETS.values()}
    for source, _, pieces, kind in parser_data.split([part])[0]:
        text = "".join(text for text, _ in pieces).strip()
        if source == "pmc":
            name, gold = _SETS.get(kind, _SETS[source]), _gold(pieces)
            found[name].append(Case(text, gold, FIELDS, _kind(kind, gold), _people(pieces)))
        elif source in ("grobid", "venice"):
            found[_SETS[source]].append(Case(text, _gold(pieces)))
        else:  # AnyStyle's volume holds the issue, and its source is a database
            gold = _gold(piece for piece in pieces if piece.label != "source")
            found[_SETS[source]].append(Case(text, gold, [f for f in FIELDS if f != "issue"]))
    return {**found, "EXCITE": list(_excite(part)), "SciELO": list(_scielo(part))}


def _kind(publishers: str, gold: Mapping[str, str]) -> str:
    is_part = publishers == "book" and {"title", "container-title"} <= gold.keys()
    return "part of a book" if is_part else {"web": "webpage"}.get(publishers, publishers)


def _people(pieces: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    family, given = ([t for t, tag in pieces if tag == f"author/{p}"] for p in ("family", "given"))
    return list(zip(family, given, strict=True)) if len(family) == len(given) else []


def _scielo(part: str) -> Iterator[Case]:
    """Every other article is for development. Its page ranges are rewritten, so none is scored."""
    for article in list(corpora.json_lines("scielo/references.jsonl.gz"))[part == "test" :: 2]:
        for ref in map(_parsed, article["references"]):
            printed, fields = ref.find("mixed-citation"), ref.find("element-citation")
            if printed is not None and fields is not None:
                gold = _gold((" ".join(e.itertext()), _jats_tag(e)) for e in fields.iter())
                if "title" not in gold and fields.get("publication-type") != "journal":
                    gold["title"] = gold.pop("container-title", "")
                text = " ".join("".join(printed.itertext()).split())
                if text.startswith("___"):  # its gold has the authors of the entry above
                    gold.pop("author", "")
                yield Case(text, gold, [field for field in FIELDS if field != "page"])


def _parsed(xml: str) -> Any:
    return etree.fromstring(xml, etree.XMLParser(recover=True, remove_comments=True))


def _jats_tag(element: Any) -> str:
    if element.tag in ("name", "collab"):
        role = element.getparent().get("person-group-type", "author")
        return {"compiler": "editor"}.get(role, role)
    return _OF_JATS.get(element.tag, element.tag)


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


def names_and_kinds(parser: Any, sets: Mapping[str, Sequence[Case]]) -> str:
    """The shares of references whose names are all right, and whose type is."""
    some = [case for cases in sets.values() for case in cases if case.kind]
    right: dict[str, list[bool]] = defaultdict(list)
    for case, result in zip(some, parser.many(case.text for case in some), strict=True):
        people = [name for name in result["record"].get("author", ()) if "family" in name]
        for i, part in enumerate(("family", "given") if case.people else ()):
            ours = [essence("", name.get(part, "")) for name in people]
            right[f"Every {part} name"].append(ours == [essence("", p[i]) for p in case.people])
        if case.kind in _KINDS:
            right[case.kind].append(result["record"]["type"] in _KINDS[case.kind])
    shares = {name: np.mean(r) for name, r in sorted(right.items()) if len(r) >= _FEWEST_OF_A_KIND}
    rows = [[name, len(right[name]), percent(share)] for name, share in shares.items()]
    mean = np.mean([share for name, share in shares.items() if name in _KINDS])
    return text_table(["", "References", "Right"], [*rows, ["Mean over types", "", percent(mean)]])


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
    overall = f"The calibration error over all is {errors['All']}."
    return "\n\n".join([text_table(["", *sets], rows), overall, names_and_kinds(parser, sets)])


if __name__ == "__main__":
    print(report(elcrf_allennlp.load(sys.argv[1]), (*sys.argv[2:], "dev")[0]))
