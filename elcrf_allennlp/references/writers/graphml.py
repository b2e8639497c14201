"""The citation network as GraphML. A paper that is both given and cited is one node."""

from collections.abc import Iterable, Iterator
from typing import Any
from xml.etree.ElementTree import Element

from elcrf_allennlp.references.shapes import Reference
from elcrf_allennlp.references.writers.report import flat
from elcrf_allennlp.references.writers.xml import add, written

_OF_A_RECORD = ("title", "author", "container-title", "DOI", "type")
_KEYS = dict.fromkeys(("label", *_OF_A_RECORD, "file"), "string")
_KEYS |= {"year": "int", "times_cited": "int", "given": "boolean"}
HEAD = (
    '<?xml version="1.0" encoding="UTF-8"?>\n'
    '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    + "".join(
        f'<key id="{k}" for="node" attr.name="{k}" attr.type="{t}"/>\n' for k, t in _KEYS.items()
    )
    + '<graph edgedefault="directed">\n'
)
FOOT = "</graph>\n</graphml>\n"


def network(results: Iterable[Reference]) -> Iterator[dict[str, Any]]:
    """The nodes, and then the edges, since Cytoscape ignores an edge that comes before one of its
    nodes. A database cites nothing, and what is no reference is no node."""
    from elcrf_allennlp.references.matching.merging import groups, merged

    every = [one for one in results if "error" not in one and one.get("is_reference", True)]
    works = every if all("sources" in one for one in every) else merged(every)
    citing = [[s for s in one["sources"] if not s.get("imported")] for one in works]
    papers = {
        source.get("file", ""): source.get("cited_in", {}) for some in citing for source in some
    }
    own = [
        {"record": paper, "is_reference": bool(paper), "file": file}
        for file, paper in papers.items()
    ]
    nodes = []
    for group in groups([*works, *own]):
        cited = [i for i in group if i < len(works)]
        given = [own[i - len(works)] for i in group if i >= len(works)]
        # Works that the merge kept apart stay apart.
        nodes += [(cited[:1], given), *(([i], []) for i in cited[1:])]
    of_file = {paper["file"]: n for n, (_, given) in enumerate(nodes) for paper in given}
    edges = []
    for number, (cited, given) in enumerate(nodes):
        found = [*given, *(works[i] for i in cited)]
        record = {key: value for one in found for key, value in one["record"].items()}
        by = sorted({of_file[source.get("file", "")] for i in cited for source in citing[i]})
        edges += [{"source": source, "target": number} for source in by]
        files = "; ".join(paper["file"] for paper in given)
        label = record.get("title") or found[-1].get("text") or files
        yield {
            "number": number,
            "record": record,
            "label": label,
            "files": files,
            "given": bool(given),
            "times_cited": len(by),
        }
    yield from edges


def element(one: dict[str, Any]) -> str:
    if "target" in one:
        return f'<edge source="n{one["source"]}" target="n{one["target"]}"/>\n'
    record, name = one["record"], f"n{one['number']}"
    data = {"label": one["label"], "file": one["files"], "given": str(one["given"]).lower()}
    data |= {key: flat(record[key]) for key in _OF_A_RECORD if key in record}
    data |= {"year": str(record["issued"]["date-parts"][0][0])} if "issued" in record else {}
    root = Element("node", id=name)
    for key, text in (data | {"times_cited": str(one["times_cited"])}).items():
        add(root, "data", text or None, key=key)
    return written(root)
