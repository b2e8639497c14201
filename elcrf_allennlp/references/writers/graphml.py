"""The citation network as GraphML. A paper that is both given and cited is one node."""

from collections import Counter
from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import Any
from xml.etree.ElementTree import Element

from elcrf_allennlp.engine.task import Format, Kind
from elcrf_allennlp.references.shapes import Reference
from elcrf_allennlp.references.writers.report import flat
from elcrf_allennlp.references.writers.xml import add, written

_OF_A_RECORD = ("title", "author", "container-title", "DOI", "type")
_KEYS = dict.fromkeys(("label", *_OF_A_RECORD, "file"), "string")
_KEYS |= {"year": "int", "times_cited": "int", "given": "boolean"}
_HEAD = (
    '<?xml version="1.0" encoding="UTF-8"?>\n'
    '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    + "".join(
        f'<key id="{k}" for="node" attr.name="{k}" attr.type="{t}"/>\n' for k, t in _KEYS.items()
    )
    + '<key id="callouts" for="edge" attr.name="callouts" attr.type="int"/>\n'
    + '<graph edgedefault="directed">\n'
)
_FOOT = "</graph>\n</graphml>\n"
_KIND = Kind("GraphML", "application/xml", (".graphml",), rb"<\?xml .*\n<graphml")


def _network(results: Iterable[Reference]) -> Iterator[dict[str, str]]:
    """The nodes, and then the edges, since Cytoscape ignores an edge that comes before one of its
    nodes. A database cites nothing, and what is no reference is no node."""
    from elcrf_allennlp.references.matching.merging import groups, merged

    every = [one for one in results if "error" not in one and one.get("is_reference", True)]
    works = every if all("sources" in one for one in every) else merged(every)
    citing = [[s for s in one["sources"] if not s.get("imported")] for one in works]
    papers = {
        source.get("file", ""): source.get("cited_in", {}) for some in citing for source in some
    }
    own: list[Reference] = [
        {"record": paper, "is_reference": bool(paper), "file": file}
        for file, paper in papers.items()
    ]
    nodes: list[tuple[list[int], list[Reference]]] = []
    for group in groups([*works, *own]):
        cited = [i for i in group if i < len(works)]
        given = [own[i - len(works)] for i in group if i >= len(works)]
        # Works that the merge kept apart stay apart.
        nodes += [(cited[:1], given), *(([i], []) for i in cited[1:])]
    of_file = {paper["file"]: n for n, (_, given) in enumerate(nodes) for paper in given}
    edges: list[str] = []
    for number, (cited, given) in enumerate(nodes):
        sources = [(of_file[source.get("file", "")], source) for i in cited for source in citing[i]]
        by, counts = sorted({paper for paper, _ in sources}), Counter[int]()
        for paper, source in sources:
            counts.update({paper: len(source["callouts"])} if "callouts" in source else {})
        edges += [_edge(paper, number, counts.get(paper)) for paper in by]
        yield {"xml": _node(number, given, [works[i] for i in cited], len(by))}
    yield from ({"xml": edge} for edge in edges)


def _edge(source: int, target: int, callouts: int | None) -> str:
    root = Element("edge", source=f"n{source}", target=f"n{target}")
    add(root, "data", None if callouts is None else str(callouts), key="callouts")
    return written(root)


def _node(number: int, given: list[Reference], cited: list[Reference], times_cited: int) -> str:
    found, files = [*given, *cited], "; ".join(paper["file"] for paper in given)
    record = {key: flat(value) for one in found for key, value in one["record"].items()}
    data = {"label": record.get("title") or found[-1].get("text") or files, "file": files}
    data |= {"given": str(bool(given)).lower()}
    data |= {key: record[key] for key in _OF_A_RECORD if key in record}
    data |= {"year": record.get("issued", "").partition("-")[0], "times_cited": str(times_cited)}
    root = Element("node", id=f"n{number}")
    for key, text in data.items():
        add(root, "data", text or None, key=key)
    return written(root)


_GRAPH: Format[Any] = Format(itemgetter("xml"), _KIND, (".graphml",), lambda: _HEAD, foot=_FOOT)
GRAPHML = _GRAPH._replace(arranged=lambda results: (_GRAPH, _network(results)), is_of_works=True)
