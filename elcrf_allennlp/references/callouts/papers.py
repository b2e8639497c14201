"""Gives a paper's references their callouts, and says nothing that its style doesn't bear out."""

import re
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple, cast

from elcrf_allennlp.engine.text.lines import DOWN, UP, Line
from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.references.callouts.body import Body
from elcrf_allennlp.references.callouts.findings import NO_BODY
from elcrf_allennlp.references.callouts.linking import Link, Listed
from elcrf_allennlp.references.callouts.tagging import NAMED, STYLES, WORDED, YEAR, Found, found_in
from elcrf_allennlp.references.fields.variables import year_in
from elcrf_allennlp.references.finding.cutting import Entry, Tagged, entries
from elcrf_allennlp.references.finding.line_features import marked_number
from elcrf_allennlp.references.shapes import Callout, Problem, Record, Trouble

_NOT_UNDERSTOOD = "The paper's style of citing was not understood, so nothing is called uncited."
_IN_NOTES = "The paper cites in notes or fields, and has no list to check them against."
_TOO_FEW = "Callouts were found for only %d of %d references, so none is called uncited. Check: "
_SHORTEST_BODY, _UNDERSTOOD = 200, 1 / 3  # characters; the least share of references with a callout
_FEW_UNCITED, _SHARE_UNCITED = 3, 0.25  # more than both of these are likelier our fault
_LIKELY, _SURE = 0.5, 0.9  # the latter is the chance that a callout needs if it fits no work
# What it needs if it fits one that nothing else cites, and if another. Names need 0 and _LIKELY.
_NEEDED = {"square": (0, 0.35), "key": (0, 0), "round": (0.2, _LIKELY), "raised": (0.2, _LIKELY)}
_NEARLY_ALL, _NAMES = 0.9, 70  # of the references; characters of names that a span may lack
_BEFORE_THE_YEAR = re.compile(r"\b[^\W\d_a-z](?=\D*(?:\d{4}[a-z]?\W*)+$)")
_LETTERED = re.compile(r"\b(\d{4})(?:[a-z](?:, ?[a-z])*)?\b(?=(, [^\W\d_a-z][\w’'-]+)?)")
# Before its year is a title, or the year opens a span, or runs on into words outside brackets.
_PROSE = re.compile(rf"(?:(?!{YEAR})\D)+(?:[;«»“”–]|\d{{4}}(?:[-–]\d| \w(?![^(]{{0,80}}\))))")
_JOINT = re.compile(r"(?:[&/]|\b[au]nd)\s*¦(?!.* [au]nd )")  # before ¦; no names have two "and"s
_TO_A_BRACKET = re.compile(r"[^(\[]{0,20}?[)\]]")
_CLOSING = {"[": "]", "(": ")", UP: DOWN}


class _Cited(NamedTuple):
    found: Found
    links: list[Link]


def with_callouts(
    passages: list[Passage], lines: list[Line], tagged: list[Tagged], words: Container[str]
) -> list[Passage]:
    """Only the entries of a list gain them. A reference in a note is cited where it stands."""
    kept = [i for i, one in enumerate(passages) if not (one.left_out or one.problem)]
    places = {(passages[i].page, passages[i].line) for i in kept}
    cut = [one for one in entries(tagged) if isinstance(one, Entry) and not one.is_note]
    own = [{(line.page, line.number) for line in one.lines} for one in cut]
    in_list = set().union(*(some for some in own if some & places))
    listed = [i for i in kept if (passages[i].page, passages[i].line) in in_list]
    if 2 * len(listed) <= len(kept):
        about = {i: _notice(_IN_NOTES) for i in kept[:1]}
    else:
        rest = [n for n in lines if not n.aside and (n.page, n.number) not in in_list]
        # The cutter may lose an entry, whose callouts then have one all the same.
        printed = {str(marked_number(line.text)) for one in cut for line in one.lines}
        found = _checked(Body(rest, words), [passages[i] for i in listed], printed)
        about = dict(zip(listed, found, strict=False))
    return [one.with_keys(**about[i]) if about.get(i) else one for i, one in enumerate(passages)]


def _notice(text: str) -> dict[str, object]:
    return {"callout_problems": [Problem(kind="not checked", text=text)]}


def _checked(body: Body, references: list[Passage], printed: set[str]) -> list[dict[str, object]]:
    """The keys that the references gain, from the first."""
    listed = Listed([one.text for one in references], bool(references[0].page))
    style, cited = _in_one_style(body.text, listed)
    marked = {position for some in listed.markers.values() for position in some}
    dated = {position for position, one in enumerate(references) if re.search(YEAR, one.text)}
    reached = _reached(cited, 0)
    citable = reached | (dated if style == NAMED else marked)
    if len(reached) < _UNDERSTOOD * len(references):
        return [_notice(_NOT_UNDERSTOOD if len(body.text) > _SHORTEST_BODY else NO_BODY)]
    callouts: dict[int, list[Callout]] = {position: [] for position in citable}
    problems: dict[int, list[Problem]] = defaultdict(list)
    placed = [(body.callout(*_in_brackets(body.text, found)), links) for found, links in cited]
    for callout, links in sorted(placed, key=lambda pair: pair[0].get("page", 0)):
        for name, fits in links:
            text = callout["text"] if len(links) == 1 else f"{name} in {callout['text']}"
            if len(fits) == 1:
                callouts[fits[0]].append(callout)
            elif fits or not (name in printed or _is_its_own(callout, references[0])):
                for position in fits or [0]:
                    kind: Trouble = "ambiguous" if fits else "no entry"
                    problems[position].append({**callout, "kind": kind, "text": text})
    if len(citable - reached) > max(min(_FEW_UNCITED, len(reached)), _SHARE_UNCITED * len(citable)):
        callouts = {position: callouts[position] for position in reached}
        said = _TOO_FEW % (len(reached), len(citable))
        said += " | ".join(f"{listed.texts[i]:.40}…" for i in sorted(citable - reached))
        problems[0].append({"kind": "not checked", "text": said})
    keys: dict[str, Mapping[int, object]] = {"callouts": callouts, "callout_problems": problems}
    return [{k: some[i] for k, some in keys.items() if i in some} for i in range(len(references))]


def _is_its_own(callout: Callout, reference: Passage) -> bool:
    """As under "How to cite this article"."""
    paper = cast(Record, (reference.about or {}).get("cited_in", {}))
    family = next(iter(paper.get("author", ())), {}).get("family", "\0")
    return family in callout["sentence"] and (year_in(paper) or "\0") in callout["text"]


def _in_one_style(text: str, listed: Listed) -> tuple[str, list[_Cited]]:
    """That which reaches the most references. Names are tried only if no other does well, since
    they need the references parsed."""
    every, styles = found_in(text), {}
    for style in STYLES:
        own = [one for one in every if one.label in (style, WORDED * (style != NAMED))]
        styles[style] = [_Cited(one, listed.links(text[one.start : one.end], style)) for one in own]
        if len(_reached(styles[style])) > _NEARLY_ALL * len(listed.texts):
            break
    style = max(styles, key=lambda style: len(_reached(styles[style])))
    reached, kept = _reached(styles[style]), list[_Cited]()
    if style == NAMED:  # before a work is called uncited, its year is tried wherever it stands
        uncited = " ".join(one for i, one in enumerate(listed.texts) if i not in reached)
        taken = {place for one, _ in styles[NAMED] for place in range(one.start, one.end)}
        for year in _LETTERED.finditer(text):
            if year[1] in uncited and year.start() not in taken:
                links = listed.links(f"{year[2] or ''} {year[0]}", NAMED)  # In 2013, Evans
                styles[NAMED].append(_Cited(Found(*year.span(), NAMED, 0.0), links))
    for one in styles[style]:
        one = _mended(one, text, listed, reached) if style == NAMED else one
        fits = _reached([one], 0)
        first, again = _NEEDED.get(style, (0, _LIKELY))
        needed = first if fits - reached and (kept or style == NAMED) else again if fits else _SURE
        if one.found.chance >= needed and (fits or not _PROSE.match(text, one.found.start)):
            kept.append(one)
    return style, sorted(kept)


def _mended(one: _Cited, text: str, listed: Listed, reached: set[int]) -> _Cited:
    """If it fits nothing, its names may start some words sooner or later than the tagger thought.
    But "Li and Roy" is taken for "Roy" only if nothing else cites that work."""
    start, end, _, chance = one.found
    least = max(start - _NAMES, text.rfind("(", 0, start) * (chance >= _LIKELY), 0)
    words = () if _reached([one], 0) else _BEFORE_THE_YEAR.finditer(text, least, end)
    for other in sorted((word.start() for word in words), key=lambda other: abs(other - start)):
        moved = _Cited(one.found._replace(start=other), listed.links(text[other:end], NAMED))
        fits = _reached([moved], 0)
        if fits - reached or (fits and not _JOINT.search(f"{text[start:other]}¦{text[other:end]}")):
            return moved
    return one


def _reached(cited: Sequence[_Cited], least: float = _LIKELY) -> set[int]:
    likely = (link for one in cited if one.found.chance >= least for link in one.links)
    return {position for link in likely for position in link.fits}


def _in_brackets(text: str, found: Found) -> tuple[int, int]:
    start, end, label, _ = found
    if label == NAMED:
        rest = re.search(r"[(\[]\d[^)\]]*$", text[start:end]) and _TO_A_BRACKET.match(text, end)
        return start, rest.end() if rest else end
    while start and _CLOSING.get(text[start - 1]) == text[end : end + 1]:
        start, end = start - 1, end + 1
    return start, end
