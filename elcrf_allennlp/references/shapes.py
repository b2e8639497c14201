"""A reference's record, and what else its result holds. All of it is plain JSON."""

from typing import Any, Literal

from typing_extensions import NotRequired, TypedDict

from elcrf_allennlp.engine.shapes import Place, Prediction

Name = dict[str, str]  # a `family` name, with any `given` and `suffix`; or a body's `literal`
Date = TypedDict("Date", {"date-parts": list[list[int]]})
Original = list[list[Any]]  # an export's entry: each tag and its value, in the file's order

# A CSL-JSON item, whose variables are written in this order.
Record = TypedDict(
    "Record",
    {
        "id": str,
        "type": str,
        "author": list[Name],
        "editor": list[Name],
        "translator": list[Name],
        "director": list[Name],
        "producer": list[Name],
        "title": str,
        "container-title": str,
        "volume": str,
        "issue": str,
        "page": str,
        "issued": Date,
        "year-suffix": str,
        "original-date": Date,
        "accessed": Date,
        "publisher": str,
        "authority": str,
        "edition": str,
        "version": str,
        "collection-title": str,
        "publisher-place": str,
        "genre": str,
        "status": str,
        "medium": str,
        "source": str,
        "note": str,
        "number": str,
        "ISBN": str,
        "ISSN": str,
        "PMID": str,
        "PMCID": str,
        "DOI": str,
        "URL": str,
        "citation-number": str,
        "abstract": str,
        "keyword": str,
        "archive": str,
        "archive_location": str,  # its accession number
        "language": str,
        "annote": str,  # who cites a merged work; only the writers add it
    },
    total=False,
)
Status = Literal["found", "differs", "ambiguous", "not-found", "failed"]
Differences = dict[str, dict[str, object]]  # by variable, the two values


class Callout(TypedDict):
    """A place where a paper cites."""

    text: str
    sentence: str
    page: NotRequired[int]


Trouble = Literal["not checked", "never cited", "no entry", "ambiguous"]


class Problem(TypedDict):
    """A callout that is under no reference; or as `text`, why a paper was not checked."""

    kind: Trouble
    text: str
    sentence: NotRequired[str]
    page: NotRequired[int]
    line: NotRequired[int]  # of a reference that is never cited


class Finding(Problem):
    """What an editor should look at."""

    file: str
    positions: list[int]  # among the results, of the references that it is about


class Origin(Place, total=False):
    """Where a reference was read."""

    cited_in: Record
    callouts: list[Callout]
    callout_problems: list[Problem]
    imported: bool
    entry: int
    original_format: str
    original: Original


class Source(Origin, total=False):
    """One mention of a merged work."""

    id: object
    accession: str
    text: str
    ocr: bool


class Match(TypedDict):
    """What a library, or Crossref, says of a reference."""

    status: Status
    record: Record | None
    differences: Differences
    probability: NotRequired[float]
    added: NotRequired[list[str]]
    candidates: NotRequired[list[Record]]
    notices: NotRequired[list[str]]
    note: NotRequired[str]
    retracted: NotRequired[bool]
    concern: NotRequired[bool]
    doi_belongs_to: NotRequired[Record]


class Comparison(TypedDict):
    probability: float  # that the two are one work
    differences: Differences
    contradiction: NotRequired[str]


class Answer(TypedDict):
    """What a person has said of a doubtful pair."""

    keys: list[str]  # of the two records, in either order
    answer: str  # "same" or "different"


class Doubt(TypedDict):
    """Two records that were not merged, and may be one work."""

    keys: list[str]
    positions: list[int]  # among the results
    reason: str


class Reference(Prediction, Origin, total=False):
    """The result of a reference parser."""

    record: Record
    confidence: dict[str, float]
    unused: list[str]
    is_reference: bool
    et_al: list[str]
    refers_to: str
    locator: str
    embedded: bool
    reviewed: bool
    typed: list[str]  # the variables that a person typed on the page, or took out
    sources: list[Source]
    reasons: list[str]
    match: Match
    withheld: str  # only in an audit
