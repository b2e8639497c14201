"""A paper's own title, DOI, year and first author. Its metadata counts only where its first page
bears that out, and what the page leaves in doubt is left out."""

import re
from collections.abc import Sequence
from itertools import takewhile

from anyascii import anyascii

from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.references.fields import identifiers, names
from elcrf_allennlp.references.fields.text import tidied
from elcrf_allennlp.references.fields.variables import Record
from elcrf_allennlp.references.rejoining import rejoined

_FEWEST_WORDS, _MOST_LINES = 4, 7  # of a title
_LARGE, _ALIKE = 1.15, 0.06  # a title's type over the running text's; sizes that are the same
_TOP = 60  # lines among which a title stands
_OF_A_JOURNAL = r"(?i:\b(?:journal|issn|open access$|www\.|vol(?:ume)?\b\W*\d))|://"
_OF_PEOPLE = r"^\w+ [A-Z]\. \w+|^[\w-]+, [\w. -]{1,25}; [\w-]+, "
_NO_TITLE = re.compile(f"{_OF_A_JOURNAL}|{_OF_PEOPLE}|:$")
_KIND = re.compile(r"(?i)\s*(?:\w+ ){1,2}(?:article|study|report|paper|communication)\s*")
_DOI_LINE = 110  # characters beside its DOI; a longer line is prose that cites something
_OF_ANOTHER = re.compile(
    r"(?i)\b(?:original|see|data|dataset|preprint|deposited|refers?|comment\w*|reply|erratum|"
    r"correction|previous|related|linked|companion|supplement\w*|repository|version)\b"
)
_OF_A_REPOSITORY = ("10.5061/", "10.5281/", "10.6084/", "10.17605/", "10.13039/", "10.17632/")
_YEAR = re.compile(r"(?<![\w./–-])(?:19|20)\d\d(?![\w/–-])")
_DATED = [
    re.compile(form)
    for form in (
        r"(?i)\bvol|\d ?[:;(] ?\d|\(\d{4}\)|\d{4}, \d",
        r"[Pp]ublished(?: online| on)?:? +(?:\d|[A-Z][a-z]+ \d)",
        "©|Copyright|The Authors?\\b",
    )
]
_OF_ITS_HISTORY = re.compile(
    r"(?i)\b(?:received|accepted|revised|submitted|downloaded)\W.{0,22}?\d{4}"
)
_MARKS = re.compile(r"[\d*†‡§¶]+|(?<=[a-z]{2}) [a-e](?=,|$)")
_NEXT_PERSON = re.compile(r"[,;&·•|]| and | und ")


def citing_paper(lines: Sequence[Line], found: Sequence[Passage]) -> Record:
    """`found` are its references, whose DOIs are not its own."""
    front = [line for line in takewhile(lambda line: line.page <= 1, lines) if line.page]
    stated = dict(code.partition(": ")[::2] for line in front for code in line.codes)
    front = [line for line in front if line.text.strip()]
    title, below = _title(front, tidied(stated.get("Title", "")))
    cited = " ".join(one.text for one in found if not one.left_out).lower()
    year = _year(front)
    record = {
        "title": title,
        "DOI": _doi(front, " ".join(stated.values()).lower(), cited),
        "issued": year and {"date-parts": [[year]]},
        "author": _first_author(front, below, stated.get("Author", "")),
    }
    return {name: value for name, value in record.items() if value}


def _letters(text: str) -> str:
    return re.sub("[^a-z0-9]", "", anyascii(text).lower())


def _title(front: Sequence[Line], stated: str) -> tuple[str, Sequence[Line]]:
    """With the lines below it."""
    own = [line for line in front if not line.aside and not _KIND.fullmatch(line.text)][:_TOP]
    blocks, start = [], 0
    for end in range(1, len(own) + 1):
        if end == len(own) or not _goes_on(own[start], own[end]):
            text = tidied(rejoined(line.text.strip() for line in own[start:end][:_MOST_LINES]))
            is_long_enough = len(text.split()) >= _FEWEST_WORDS and end - start <= _MOST_LINES
            if is_long_enough and own[start].size > _LARGE and not _NO_TITLE.search(text):
                blocks.append((round(own[start].size, 1), -end, text))
            start = end
    _, end, largest = max(blocks, default=(0, -len(own), ""))
    is_shown = _letters(stated) in _letters("".join(line.text for line in front))
    if is_shown and len(stated.split()) >= _FEWEST_WORDS and not _NO_TITLE.search(stated):
        is_cut_short = _letters(largest)[:-3].startswith(_letters(stated))
        largest = largest if is_cut_short else stated
    return largest, own[-end:]


def _goes_on(first: Line, line: Line) -> bool:
    """A font may report one line of a title as larger than the others."""
    is_larger = _LARGE < first.size < line.size and line.text.lstrip()[:1].islower()
    return is_larger or abs(line.size - first.size) <= _ALIKE * first.size


def _doi(front: Sequence[Line], stated: str, cited: str) -> str:
    shown: dict[str, bool] = {}
    for above, line in zip([front[0], *front], front, strict=False) if front else ():
        doi = identifiers.identifiers(line.text.replace(" |", "|").replace("|", " ")).get("DOI", "")
        if doi and not doi.startswith(_OF_A_REPOSITORY):
            is_bare = len(line.text) - len(doi) < _DOI_LINE and doi.lower() not in cited
            goes_on = (
                line.text.lstrip()[:3] != "DOI"
                and not line.aside
                and above.text.rstrip()[-1].islower()
            )
            around = f"{above.text if goes_on else ''} {line.text}"
            shown[doi] = shown.get(doi, False) or (is_bare and not _OF_ANOTHER.search(around))
    borne_out = [
        doi for doi in shown if re.search(rf"{re.escape(doi.lower())}(?![\w./-]\w)", stated)
    ]
    whole = [doi for doi in shown if shown[doi] and doi[-1].isalnum()]
    likely = borne_out or whole
    return likely[0] if len({doi.lower() for doi in likely}) == 1 else ""


def _year(front: Sequence[Line]) -> int:
    """Of the line that places it in a volume, or else of its appearing, or of its copyright."""
    edges = [line for line in front if line.aside] + [line for line in front if not line.aside][:3]
    for form, lines in zip(_DATED, (edges, front, front), strict=True):
        for line in lines:
            text = _OF_ITS_HISTORY.sub("", line.text)
            if form.search(text) and (year := _YEAR.search(text)):
                return int(year[0])
    return 0


def _first_author(front: Sequence[Line], below: Sequence[Line], stated: str) -> list[names.Name]:
    page = _letters("".join(line.text for line in front))
    for text in (stated, *(line.text for line in below[:1])):
        first = " ".join(_MARKS.sub(",", tidied(text)).split())
        words = _NEXT_PERSON.split(first)[0].split()
        is_a_name = 2 <= len(words) <= 4 and words[0][0].isupper() and words[-1][0].isupper()
        if is_a_name and _letters(words[-1]) in page and not names.is_organisation(" ".join(words)):
            return names.split_names(" ".join(words))[:1]
    return []
