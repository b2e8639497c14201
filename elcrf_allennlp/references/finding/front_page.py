"""A paper's own title, DOI, year and first author. Its first page outweighs its metadata, and what
the page leaves in doubt is left out."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import takewhile

from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.references.fields import identifiers
from elcrf_allennlp.references.fields.text import tidied
from elcrf_allennlp.references.fields.variables import in_order, year_in
from elcrf_allennlp.references.finding.byline import first_author, letters
from elcrf_allennlp.references.finding.own_citation import own_citation
from elcrf_allennlp.references.finding.paper_year import paper_year
from elcrf_allennlp.references.rejoining import rejoined
from elcrf_allennlp.references.shapes import Record

_FEWEST_WORDS, _MOST_LINES = 4, 7  # of a title
_LARGE, _ALIKE = 1.15, 0.06  # a title's type over the running text's; sizes that are the same
_TOP = 60  # lines among which a title stands
_OF_A_JOURNAL = r"(?i:\b(?:journal|issn|open access$|www\.|vol(?:ume)?\b\W*\d))|://"
_OF_PEOPLE = r"^\w+ [A-Z]\. \w+|^[\w-]+, [\w. -]{1,25}; [\w-]+, "
_NO_TITLE = re.compile(f"{_OF_A_JOURNAL}|{_OF_PEOPLE}|:$")
_KIND = re.compile(
    r"(?i)\s*(?:\w+ ){1,2}(?:article|study|report|paper|communication)\s*|\s*www\.\S+"
)
_DOI_LINE = 110  # characters beside its DOI; a longer line is prose that cites something
_OF_ANOTHER = re.compile(
    r"(?i)\b(?:original|see|data|dataset|preprint|deposited|refers?|comment\w*|reply|erratum|"
    r"correction|previous|related|linked|companion|supplement\w*|repository|version)\b"
)
_OF_A_REPOSITORY = ("10.5061/", "10.5281/", "10.6084/", "10.17605/", "10.13039/", "10.17632/")
_STAMP = re.compile(r"\s*(arXiv:\S+?)(?:v\d+)?\s+(?:\[[\w.-]+\]\s+)?\d\d? \w{3} (\d{4})")
_STARS = "*∗⋆★†‡§¶ "
_DATE_WORDS = 2  # so short a line may be a date, though a title or a reference holds it too
_STRAY_LETTERS = 3  # so few may be a footnote's mark, or a part of any title
_TITLE_START = 20  # letters that tell whether the metadata is this paper's
_EARLY = 3  # pages, whose heads or imprint may give the year


def citing_paper(lines: Sequence[Line], found: Sequence[Passage]) -> Record:
    """`found` are its references, whose DOIs and years are not its own."""
    early = [one for one in takewhile(lambda line: line.page <= _EARLY, lines) if one.page]
    stated = defaultdict(list)
    for name, _, value in (code.partition(": ") for line in early for code in line.codes):
        stated[name].append(tidied(value))
    front = [line for line in early if line.page == 1 and line.text.strip()]
    later = [line for line in early if line.page > 1]
    title, above, below = _title(front, stated["Title"])
    cited = [one for one in found if not one.left_out]
    doi = _doi(front, stated, _cited(cited, lines)) or _stated_doi(stated, title)
    stamp = next(filter(None, (_STAMP.search(line.text) for line in front)), None)
    box = own_citation([line for line in early if line.page == 1])
    cited_as = int(stamp[2] if stamp else year_in(box) or 0)
    others = " ".join([title, *(one.text for one in cited if one.page == 1)])
    dated = [n for n in front if n.text.strip() not in others or len(n.text.split()) <= _DATE_WORDS]
    year = paper_year(dated, later, doi, cited_as, " ".join(stated["Date"] + stated["Subject"]))
    record = {
        "title": title,
        "DOI": doi,
        "number": stamp and stamp[1],
        "issued": year and {"date-parts": [[year]]},
        "author": first_author(above, below, stated["Author"]) or box.get("author", [])[:1],
    }
    return in_order({name: value for name, value in record.items() if value})


def _title(
    front: Sequence[Line], stated: Sequence[str]
) -> tuple[str, Sequence[Line], Sequence[Line]]:
    """With the lines above it, and those below."""
    own = [line for line in front if not line.aside and not _KIND.fullmatch(line.text)][:_TOP]
    blocks, start = [], 0
    for end in range(1, len(own) + 1):
        if end == len(own) or not _goes_on(own[start], own[end]):
            text = tidied(rejoined(line.text.strip() for line in own[start:end][:_MOST_LINES]))
            is_long_enough = len(text.split()) >= _FEWEST_WORDS and end - start <= _MOST_LINES
            if is_long_enough and own[start].size > _LARGE and not _NO_TITLE.search(text):
                blocks.append((round(own[start].size, 1), -end, start, text.rstrip(_STARS)))
            start = end
    _, end, start, largest = max(blocks, default=(0, -len(own), len(own), ""))
    page = letters("".join(line.text for line in front))
    for text in stated:
        is_a_title = len(text.split()) >= _FEWEST_WORDS and not _NO_TITLE.search(text)
        is_cut_short = letters(largest)[:-_STRAY_LETTERS].startswith(letters(text))
        if is_a_title and letters(text) in page and not is_cut_short:
            if _is_a_part(largest, text) or _is_a_part(text, largest):
                return text, own[:start], own[-end:]
            # Its type is no larger than the rest.
            shown = [i for i, line in enumerate(own) if _is_a_part(line.text, text)][:_MOST_LINES]
            return (text, own[: shown[0]], own[shown[-1] + 1 :]) if shown else (text, own, [])
    return largest, own[:start], own[-end:]


def _is_a_part(line: str, title: str) -> bool:
    return len(line.strip()) > _STRAY_LETTERS and letters(line) in letters(title)


def _goes_on(first: Line, line: Line) -> bool:
    """A font may report one line of a title as larger than the others."""
    is_larger = _LARGE < first.size < line.size and line.text.lstrip()[:1].islower()
    return is_larger or abs(line.size - first.size) <= _ALIKE * first.size


def _doi(front: Sequence[Line], stated: Mapping[str, list[str]], cited: str) -> str:
    said = " ".join(value for values in stated.values() for value in values).lower()
    shown: dict[str, bool] = {}
    for above, line in zip([front[0], *front], front, strict=False) if front else ():
        doi = identifiers.identifiers(line.text.replace(" |", "|").replace("|", " ")).get("DOI", "")
        if doi and not doi.startswith(_OF_A_REPOSITORY):
            is_bare = len(line.text) - len(doi) < _DOI_LINE and doi.lower() not in cited
            stands_apart = line.aside or line.text.lstrip().startswith("DOI")
            goes_on = not stands_apart and above.text.rstrip()[-1].islower()
            around = f"{above.text if goes_on else ''} {line.text}"
            shown[doi] = shown.get(doi, False) or (is_bare and not _OF_ANOTHER.search(around))
    borne_out = [doi for doi in shown if re.search(rf"{re.escape(doi.lower())}(?![\w./-]\w)", said)]
    whole = [doi for doi in shown if shown[doi] and doi[-1].isalnum()]
    likely = borne_out or whole
    return likely[0] if len({doi.lower() for doi in likely}) == 1 else ""


def _cited(cited: Sequence[Passage], lines: Sequence[Line]) -> str:
    """The text of the references. Of the last on a page only the first line counts, since the
    paper's own DOI may stand below it."""
    last = {one.page: one for one in cited}
    texts = {(line.page, line.number): line.text for line in lines if line.page in last}
    return " ".join(
        texts.get((one.page, one.line), "") if one is last[one.page] and one.page > 1 else one.text
        for one in cited
    ).lower()


def _stated_doi(stated: Mapping[str, list[str]], title: str) -> str:
    """Of a key that is meant for it, unless the metadata is that of another paper."""
    dois = [identifiers.identifiers(text).get("DOI", "") for text in stated["DOI"]]
    dois = [doi for doi in dois if doi]
    titles = [letters(text) for text in stated["Title"] if len(text.split()) >= _FEWEST_WORDS]
    is_stale = title and titles and not any(t[:_TITLE_START] in letters(title) for t in titles)
    return dois[0] if len({doi.lower() for doi in dois}) == 1 and not is_stale else ""
