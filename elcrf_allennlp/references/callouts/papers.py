"""Gives a paper's references their callouts, and says nothing that its style doesn't bear out."""

import re
from collections import defaultdict
from collections.abc import Container, Sequence
from typing import NamedTuple, cast

from elcrf_allennlp.engine.text.lines import DOWN, UP, Line
from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.references.callouts.body import Body
from elcrf_allennlp.references.callouts.findings import NO_BODY
from elcrf_allennlp.references.callouts.linking import Link, Listed
from elcrf_allennlp.references.callouts.tagging import NAMED, STYLES, WORDED, Found, found_in
from elcrf_allennlp.references.finding import cutting
from elcrf_allennlp.references.finding.cutting import Entry, Tagged
from elcrf_allennlp.references.finding.line_features import marked_number
from elcrf_allennlp.references.shapes import Callout, Problem, Record

_NOT_UNDERSTOOD = "The paper's style of citing was not understood, so nothing is called uncited."
_IN_NOTES = "The paper cites in notes or fields, and has no list to check them against."
_TOO_FEW = "Callouts were found for only {} of {} references, so none is called uncited."
_SHORTEST_BODY = 200  # characters
_UNDERSTOOD = 1 / 3  # of the references have a callout, or else what was found is chance
_FEW_UNCITED, _SHARE_UNCITED = 3, 0.25  # more than both of these are likelier our fault
_LIKELY, _SURE = 0.5, 0.9  # the chance of a callout that fits a reference, and of one that doesn't
_NEARLY_ALL, _NAMES = 0.9, 70  # of the references; characters that the tagger may have left out
_BEFORE_THE_YEAR = re.compile(r"\b[^\W\d_a-z](?=\D*(?:\d{4}[a-z]?\W*)+$)")
_YEAR = re.compile(r"\b(\d{4})(?:[a-z](?:, ?[a-z])*)?\b")
_JOINT = re.compile(r"(?:[,&/]|\b(?:and|und))\s*$")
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
    entries = [one for one in cutting.entries(tagged) if isinstance(one, Entry) and not one.is_note]
    own = [{(line.page, line.number) for line in one.lines} for one in entries]
    in_list = set().union(*(some for some in own if some & places))
    listed = [i for i in kept if (passages[i].page, passages[i].line) in in_list]
    if 2 * len(listed) <= len(kept):
        about = {i: _notice(_IN_NOTES) for i in kept[:1]}
    else:
        rest = [n for n in lines if not n.aside and (n.page, n.number) not in in_list]
        # The cutter may lose an entry, whose callouts then have one all the same.
        printed = {str(marked_number(line.text)) for one in entries for line in one.lines}
        found = _checked(Body(rest, words), [passages[i] for i in listed], printed)
        about = dict(zip(listed, found, strict=False))
    return [one.with_keys(**about[i]) if about.get(i) else one for i, one in enumerate(passages)]


def _notice(text: str) -> dict[str, object]:
    return {"callout_problems": [Problem(kind="not checked", text=text)]}


def _checked(body: Body, references: list[Passage], printed: set[str]) -> list[dict[str, object]]:
    """The keys that the references gain, from the first."""
    listed = Listed(references)
    style, cited = _in_one_style(body.text, listed)
    marked = {position for some in listed.markers.values() for position in some}
    citable, reached = set(range(len(references))) if style == NAMED else marked, _reached(cited)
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
                    kind = Problem(kind="ambiguous" if fits else "no entry", text=text)
                    problems[position].append({**callout, **kind})
    if len(citable - reached) > max(min(_FEW_UNCITED, len(reached)), _SHARE_UNCITED * len(citable)):
        callouts = {position: callouts[position] for position in reached}
        text = _TOO_FEW.format(len(reached), len(citable))
        problems[0].insert(0, Problem(kind="not checked", text=text))
    gained: list[dict[str, object]] = [{} for _ in references]
    for key, values in (("callouts", callouts), ("callout_problems", problems)):
        for position, value in values.items():
            gained[position][key] = value
    return gained


def _is_its_own(callout: Callout, reference: Passage) -> bool:
    """As under "How to cite this article"."""
    paper = cast(Record, (reference.about or {}).get("cited_in", {}))
    family = next(iter(paper.get("author", ())), {}).get("family", "\0")
    year = paper["issued"]["date-parts"][0][0] if "issued" in paper else "\0"
    return family in callout["sentence"] and str(year) in callout["text"]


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
    if style == NAMED:
        styles[style] += (_Cited(one, []) for one in _other_years(text, every, listed, reached))
    for one in styles[style]:
        one = _mended(one, text, listed, reached) if style == NAMED else one
        fits = {position for link in one.links for position in link.fits}
        if one.found.chance > (_LIKELY if fits else _SURE) or (kept and fits - reached):
            kept.append(one._replace(found=one.found._replace(chance=1.0)))
    return style, sorted(kept)


def _other_years(text: str, found: list[Found], listed: Listed, reached: set[int]) -> list[Found]:
    """Before a reference is called uncited, the words in front of its year are tried everywhere."""
    uncited = " ".join(one for i, one in enumerate(listed.texts) if i not in reached)
    taken = {place for one in found if one.label == NAMED for place in range(one.start, one.end)}
    years = (year for year in _YEAR.finditer(text) if year[1] in uncited) if uncited else ()
    return [Found(*year.span(), NAMED, 0.0) for year in years if year.start() not in taken]


def _mended(one: _Cited, text: str, listed: Listed, reached: set[int]) -> _Cited:
    """If it fits nothing, its names may start some words sooner or later than the tagger thought.
    But "Li and Roy" is taken for "Roy" only if nothing else cites that work."""
    (start, end, *_), is_lost = one.found, not any(link.fits for link in one.links)
    words = _BEFORE_THE_YEAR.finditer(text, max(start - _NAMES, 0), end) if is_lost else ()
    for other in sorted((word.start() for word in words), key=lambda other: abs(other - start)):
        links = listed.links(text[other:end], NAMED)
        fits = {position for link in links for position in link.fits}
        if fits - reached or (fits and not _JOINT.search(text[start:other])):
            return _Cited(one.found._replace(start=other), links)
    return one


def _reached(cited: Sequence[_Cited]) -> set[int]:
    likely = (link for one in cited if one.found.chance > _LIKELY for link in one.links)
    return {position for link in likely for position in link.fits}


def _in_brackets(text: str, found: Found) -> tuple[int, int]:
    start, end, label, _ = found
    if label == NAMED:
        rest = re.search(r"[(\[]\d[^)\]]*$", text[start:end]) and _TO_A_BRACKET.match(text, end)
        return start, rest.end() if rest else end
    while start and _CLOSING.get(text[start - 1]) == text[end : end + 1]:
        start, end = start - 1, end + 1
    return start, end
