"""The formats in which references are written."""

import re
from functools import partial

from elcrf_allennlp.engine.task import KEY, Format, Kind
from elcrf_allennlp.outputs import formats, marked_text
from elcrf_allennlp.outputs.markup import markup
from elcrf_allennlp.references.libraries.entries import original_in
from elcrf_allennlp.references.libraries.habits import read
from elcrf_allennlp.references.libraries.latex import stand_ins
from elcrf_allennlp.references.matching.uniting import OF_CALLOUTS
from elcrf_allennlp.references.matching.works import is_our_id
from elcrf_allennlp.references.shapes import Original, Record, Reference
from elcrf_allennlp.references.writers import callouts, graphml, jats, report, tei
from elcrf_allennlp.references.writers.bibtex import bibtex_entry, citation_key
from elcrf_allennlp.references.writers.corrections import as_taught
from elcrf_allennlp.references.writers.ris import ris_entry
from elcrf_allennlp.references.writers.spreadsheet import AUDIT, CSV

_BIBTEX = Kind("BibTeX", "application/x-bibtex", (".bib",), rb"\s*@\w+\{")
_RIS = Kind("RIS", "application/x-research-info-systems", (".ris",), rb"TY  - ")
_XML = Kind("XML", "application/xml", (".xml", ".tei", ".jats"), rb"<\?xml .*\n<(?:TEI|ref-list)")
_RECORDS = formats.records_alone(["id", "et_al", "cited_in", "ocr", "sources", "match"])
_UNSAFE = re.compile(r"[^\w:./+*!?-]")


def _key(one: Reference) -> str:
    """A library's own, less what a format can't hold, or else the author and the year."""
    record, match = one["record"], one.get("match")
    entry: Record = (match and match.get("record")) or {}
    given = record.get("id", "")
    is_given = given == entry.get("id") or not (is_our_id(given) or "id" in one)
    return _UNSAFE.sub("_", given) if given and is_given else citation_key(record)


def _record(one: Reference) -> Record:
    """With who cites it, if it is a merged work."""
    return one["record"] | {"annote": said} if (said := report.citers(one)) else one["record"]


def _without_callouts(one: Reference) -> dict[str, object]:
    """A record goes into libraries, which are no place for a paper's sentences."""
    sources = [{k: v for k, v in s.items() if k not in OF_CALLOUTS} for s in one.get("sources", ())]
    return {**one, "sources": sources} if sources else {**one}


def _xml_key(one: Reference) -> str:
    return re.sub(r"^(?![^\W\d])|[^\w.-]", "_", _key(one))


def _section(one: Reference) -> str:
    return marked_text.section(one, short_name, remarks=list(report.remarks(one)))


def _patched_item(original: Original, record: Record) -> dict[str, object]:
    """Its own values, but for those that have changed since it was read."""
    item = {str(name): value for name, value in original}
    before = read(original, "csl").record
    changed = [name for name in before | record if before.get(name) != record.get(name)]
    if "id" in changed or not {"id", "citation-key"} <= item.keys():
        changed, record = [*changed, "id"], record | {"id": KEY}
    item |= {name: record.get(name) for name in changed}
    return {name: value for name, value in item.items() if name in record or name not in changed}


def _csl(one: Reference) -> str:
    item: dict[str, object] = {**one["record"], "id": KEY}
    if original := original_in(one, "csl"):
        item = _patched_item(original, one["record"])
    if said := report.citers(one):  # of CSL's fields, Zotero keeps this one
        item["note"] = f"{note}\n{said}" if (note := item.get("note")) else said
    if "et_al" in one and "custom" not in item:
        item["custom"] = {"et-al": one["et_al"]}
    return formats.as_json(item).replace(formats.as_json(KEY), f'"{KEY}"')


def _bibtex(one: Reference) -> str:
    entry = bibtex_entry(_record(one), KEY, one.get("et_al", ()), "", original_in(one, "bibtex"))
    return stand_ins(entry) + entry + "\n"


def _tei(one: Reference) -> str:
    entry = tei.bibl_struct(_record(one), "key", one["text"], one.get("et_al", ()))
    return entry.replace('"key"', f'"{KEY}"', 1)


def _jats(one: Reference) -> str:
    return jats.ref(_record(one), "key", one.get("et_al", ())).replace('"key"', f'"{KEY}"', 1)


def _ris(one: Reference) -> str:
    own = original_in(one, "ris")
    format = "ris" if own else one.get("original_format", "")
    return ris_entry(_record(one), KEY, one.get("et_al", ()), own or one.get("original"), format)


def short_name(label: str) -> str:
    return label.rpartition("/")[2].removeprefix("person-")


_REPORT = formats.html_page("References", _section)
FORMATS: dict[str, Format[Reference]] = {
    "jsonl": formats.JSONL,
    "records": _RECORDS._replace(entry=lambda one: _RECORDS.entry(_without_callouts(one))),
    "csl": formats.json_list(_csl)._replace(key=_key),
    "json": formats.JSON,
    "bibtex": Format(_bibtex, _BIBTEX, (".bib",), key=_key),
    "ris": Format(_ris, _RIS, (".ris",), key=_key),
    "tei": Format(_tei, _XML, (".xml", ".tei"), lambda: tei.HEAD, "", tei.FOOT, _xml_key),
    "jats": Format(_jats, _XML, (".jats",), lambda: jats.HEAD, "", jats.FOOT, _xml_key),
    "csv": CSV,
    "audit": AUDIT,
    "callouts": callouts.CALLOUTS,
    "html": _REPORT._replace(arranged=partial(callouts.with_a_lead, _REPORT)),
    "graphml": graphml.GRAPHML,
    **formats.FOR_TRAINING,
    "markup": formats.FOR_TRAINING["markup"]._replace(entry=lambda one: markup(as_taught(one))),
}
