"""The callout tagger's training set: articles' own text, with many callouts in other styles."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from random import Random

from elcrf_allennlp.engine.text.lines import DOWN, UP
from elcrf_allennlp.recipes.corpora import json_lines
from elcrf_allennlp.recipes.pieces import Piece, Pieces, text_of
from elcrf_allennlp.recipes.pmc import part_of
from elcrf_allennlp.references.callouts import tagging
from elcrf_allennlp.references.callouts.tagging import KEYED, NAMED, RAISED, ROUND, SQUARE, WORDED

_XREF = re.compile(r"<xref(?=[^>]*\"bibr\")[^>]*rid=\"([^\" ]*)[^>]*(?<!/)>(.*?)</xref>", re.S)
_FIRST_AUTHOR = re.compile(r"(?s)<ref [^>]*id=\"([^\"]*).*?<(?:surname|collab)>([^<]*)")
_FORMULA = re.compile(r"(?s)<disp-formula[^>]*><label>\W?(\d+)\W?</label>(.*?)</disp-formula>")
_INLINE = re.compile(r"</?(?:italic|bold|sub|sc|xref|underline|named-content|ext-link)\b[^>]*>")
_WORD_END = re.compile(r"(?<= [a-z]{4})\b|(?<= [a-z]{7})\b|(?<= in)\b|(?<= by)\b")
# Until it is printed, a callout is held as ⟪numbers⟫, or as ⟦first author¦text⟧ and more years.
_GROUP = rf"( ?[\[({UP}]*)(⟪[^⟫]*⟫(?:[\[\](){UP}{DOWN}\s,;–−-]*⟪[^⟫]*⟫)*)([\]){DOWN}]*)([.,;]?)"
_CALLOUT = re.compile(rf"{_GROUP}|⟦([^¦]*)¦([^⟧]*⟧(?:[ ,;]*⟦[^¦]*¦(?:\d{{4}})?[a-z]?\)?⟧)*)")
_STYLES = [
    *[(" [", "]", SQUARE), (" (", ")", ROUND), (UP, DOWN, RAISED)] * 11,
    *[(f" {UP}", DOWN, RAISED), (f"{UP}[", f"]{DOWN}", SQUARE), (f"{UP}(", f"){DOWN}", RAISED)],
    *[(" (ref. ", ")", WORDED), (" Refs. ", "", WORDED), *[(" [", "]", KEYED)] * 2],
    *[(f" {cue} [", "]", kind) for cue in ("in", "of", "and") for kind in (SQUARE, SQUARE, KEYED)],
    *[(" [", f", {place}]", SQUARE) for place in ("p. 12", "Theorem 2.1", "Lemma 2", "Ch. 4")],
    *[(f" {a} [", f"] {b}", SQUARE) for a in ("+", "+ + +", "− ×", "4.5") for b in ("+", "57")],
]
_NO_CALLOUTS = (
    *(" in [0, {}]", " the interval [1, {}]", " the range [{}, 100]", " ∈ [−1, {}]", " Eq. ({})"),
    *(" equation ({})", " Eqs. ({}) and (9)", " Equation ({})", " Formula ({})", " = x + y ({})"),
    *(" Equation. ({})", " lies in [{}, 50]", " 47% [{}–55]", " 83% ({}–84)"),
    *(f" {unit}{UP}2{DOWN}" for unit in ("5 m", "in km", "R", "χ", "(r", "30 kg/m", "x", "I")),
)
_JOINTS = (", ", " and "), (", ", ", & "), (", ", " und "), (", ", " e "), ("; ", "; "), ("/", "/")
_OTHERS = "", " u. a.", " and colleagues", " et al", "’s", " Core Team", " Institute", " Consortium"
_CUES = "see ", "e.g., ", "sensu ", "vgl. ", "siehe auch ", "z.B. ", "cf. ", "vgl. u. a. "
_SOME, _UNSURE = 0.3, "?"  # the share that each alteration gets; a label


def passages(parts: Sequence[str], copies: int, invented: int, seed: int) -> Iterator[Pieces]:
    """What the tagger would be shown. Each article gains `invented` intervals, units and such."""
    chance = Random(seed)
    for article in json_lines("callouts/train.jsonl.gz"):
        part = "dev" if part_of(article["doi"]) == "dev" else "train"
        authors = {m[1]: m[2] for m in map(_FIRST_AUTHOR.match, article["references"]) if m}
        for _ in range((1 + copies) * (part in parts)):
            words = _WORD_END.split(_held(article["body"], authors))
            for i in chance.choices(range(len(words)), k=invented):
                words[i] += chance.choice(_NO_CALLOUTS).format(chance.randint(1, 30))
            text = "".join([_front(article["front"], chance) for _ in range(3)] + words)
            pieces = _printed(text, [*map(_plain, authors.values()), "Li"], chance)
            text, owners = text_of(pieces), [i for i, one in enumerate(pieces) for _ in one.text]
            seen = tagging.shown(text)
            for start, end in tagging.stretches(text):
                runs = groupby(range(start, end), owners.__getitem__)
                some = [Piece("".join(seen[at] for at in run), pieces[i].label) for i, run in runs]
                yield from [some] * all(one.label != _UNSURE for one in some)


def _plain(xml: str) -> str:
    xml = _INLINE.sub("", re.sub(r"(?s)<(tex-math|object-id)\b.*?</\1>", "", xml))
    xml = re.sub("(?:</sup>)+", DOWN, re.sub("(?:<sup>)+", UP, xml)).replace(DOWN + UP, "")
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", xml)).split())


def _front(xml: str, chance: Random) -> str:
    """The title, the authors and their addresses, with the marks that tie them."""
    text = "".join(re.findall(r"<article-title>.*?</article-title>", xml)[:1])
    people = re.findall(r"<surname>([^<]*)</surname><given-names>([^<]*)", xml)
    before, after = chance.choice((("", ","), ("", ","), (",", ""), (" ", ","), ("", " ·")))
    for i, (family, given) in enumerate(some := people[: chance.choice((1, 2, 3, 30))], 1):
        marks = ",".join(map(str, sorted(chance.sample(range(1, 12), chance.choice((1, 1, 2, 3))))))
        text += f" {given} {family}{before}{UP}{marks}{chance.choice(('', '', '', ',*'))}{DOWN}"
        text += after if i < len(some) - 1 else " and" * (i < len(some))
    places = re.findall(r"(?s)<aff\b[^>]*>(?:<(?:label|sup)>.*?</(?:label|sup)>)*(.*?)</aff>", xml)
    form = chance.choice((f" {UP}{{}}{DOWN}{{}}", f" {UP}{{}}{DOWN} {{}}", " {} {}"))
    form += chance.choice(("", "", ".", ",", ";", "; li@example.org"))
    text += "".join(form.format(n, _plain(place)) for n, place in enumerate(places, 1))
    return _plain(text) + " Received: 3 May 2018 © The Authors 2018. "


def _held(body: str, authors: dict[str, str]) -> str:
    def held(xref: re.Match[str]) -> str:
        if numbers := re.fullmatch(r"(\W*)(\d{1,3}(?:\W+\d{1,3})*)(\W*)", text := _plain(xref[2])):
            return html.escape("{}⟪{}⟫{}".format(*numbers.groups()))
        return f"⟦{authors.get(xref[1], '')}¦{html.escape(text)}⟧"

    return _plain(_XREF.sub(held, _FORMULA.sub(r" \2 (\1) ", body)))


def _printed(text: str, names: list[str], chance: Random) -> Pieces:
    pieces, done = list[Piece](), 0
    for match in _CALLOUT.finditer(text):
        before, done = text[done : match.start()], match.end()
        own = [re.sub("[⟪⟫⟧]|⟦[^¦]*¦", "", part or "") for part in match.groups()]
        pieces += _numbered(before, own, chance) if match[2] else _named(before, own, names, chance)
    return [*pieces, Piece(text[done:])]


def _numbered(before: str, parts: list[str], chance: Random) -> Pieces:
    """In any style, unless its brackets hold more than it."""
    opening, numbers, closing, stop, *_ = parts
    unclosed = re.findall(rf"[\[({UP}](?=[^\]){DOWN}]*$)", before[-80:] + opening)
    label = {"[": SQUARE, "(": ROUND, UP: RAISED}[unclosed[-1]] if unclosed else _UNSURE
    if len(opening.strip()) == len(closing) and (closing or not unclosed):
        opening, closing, label = chance.choice(_STYLES)
        comma = chance.choice((",", ", ", ", ", "], [" if closing == "]" else ","))
        numbers = re.sub(rf"[\[\](){UP}{DOWN} ]", "", numbers).replace(",", comma)
        numbers = numbers.replace("–", "]–[") if "[" in comma else numbers
        if UP in opening and chance.random() < 2 * _SOME:
            opening, stop = stop + opening, ""
    if label == KEYED:
        words = chance.choices(re.findall("[a-z]{2,4}", before) or ["kn"], k=numbers.count(",") + 1)
        keys = (chance.choice((one.title(), one.upper(), f"{one.upper()}+")) for one in words)
        numbers = ", ".join(f"{key}{chance.randrange(100):02}" for key in keys)
        numbers += chance.choice(("", "", "", "a", "b"))
    return [Piece(before + opening), Piece(numbers, label), Piece(closing + stop)]


def _named(before: str, parts: list[str], names: list[str], chance: Random) -> Pieces:
    """Some publishers mark only the year, so the span grows back to the first author."""
    *_, author, text = parts
    if not re.match(r"\W*[^\W\d]{2}", text) and author and author in before[-70:]:
        before, text = before[: before.rfind(author)], before[before.rfind(author) :] + text
    whole = re.fullmatch(rf"(\(?)([^\W\d].*?)(,? \(?(?:{tagging.YEAR}).*?)([),;\]]*)", text)
    if not whole:
        return [Piece(before), Piece(text, _UNSURE)]
    opening, people, years, after = whole.groups()
    if chance.random() < _SOME:
        joint, last = chance.choice(_JOINTS)
        *some, one = chance.choices(names, k=chance.randint(1, 4))
        people = joint.join(some) + last + one if some else one + chance.choice(_OTHERS)
        people = chance.choice((people, people, people.upper(), f"{people[:4]}- {people[4:]}"))
        years = re.sub(r"\d{4}\w?", chance.choice((r"\g<0>",) * 18 + ("in press", "n.d.")), years)
        after = chance.choice(("", "", "", "", ": 45", ", p. 7", ", S. 12f.")) + after
        if chance.random() < _SOME:  # German has a capital for each noun
            before = re.sub(r"\b[a-z]{6,}", lambda word: word[0].title(), before)
            before += chance.choice(_CUES) * before.endswith("(")
        elif chance.random() < _SOME / 3:
            before, years = re.sub(r"\($", "[", before), years.replace("(", "[")
    return [Piece(before + opening), Piece(people + years, NAMED), Piece(after)]
