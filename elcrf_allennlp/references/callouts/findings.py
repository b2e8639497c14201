"""What an editor should look at, from the callouts of some results."""

from collections.abc import Iterable, Sequence

from elcrf_allennlp.references.shapes import Finding, Problem, Reference, Source, Trouble

NO_BODY = "The file has no body of a paper to check, so nothing is called uncited."
HEADINGS: dict[Trouble, str] = {
    "not checked": "Papers whose callouts were not checked",
    "never cited": "References that are never cited",
    "no entry": "Callouts that have no entry",
    "ambiguous": "Callouts that fit several references",
}


def mentions(one: Reference) -> Sequence[Source | Reference]:
    return one.get("sources") or [one]


def _problems(mention: Source | Reference) -> list[Problem]:
    """A reference that an ambiguous callout fits may be cited, so it isn't called uncited."""
    found = mention.get("callout_problems", [])
    if mention.get("callouts") != [] or any(one["kind"] == "ambiguous" for one in found):
        return found
    own = Problem(kind="never cited", text=mention.get("text", ""), line=mention.get("line", 0))
    return [*found, {**own, "page": mention["page"]} if "page" in mention else own]


def findings(results: Iterable[Reference]) -> list[Finding]:
    """In the order of `HEADINGS`. The results may have been merged."""
    found: dict[tuple[object, ...], Finding] = {}
    for position, one in enumerate(results):
        for mention in mentions(one):
            for problem in _problems(mention):
                new: Finding = {**problem, "file": mention.get("file", ""), "positions": []}
                finding = found.setdefault((new["file"], *sorted(problem.items())), new)
                is_its_own = problem["kind"] in ("never cited", "ambiguous")
                if is_its_own and position not in finding["positions"]:
                    finding["positions"].append(position)
    return sorted(found.values(), key=lambda one: list(HEADINGS).index(one["kind"]))
