"""References as a task."""

import re

from elcrf_allennlp.engine.task import KEY, Format, Kind, Prediction, Task
from elcrf_allennlp.outputs import formats, marked_text
from elcrf_allennlp.references.fields.record import described
from elcrf_allennlp.references.finding.back_references import amended, linked
from elcrf_allennlp.references.finding.lists import (
    cut,
    in_document,
    rejoined_lines,
)
from elcrf_allennlp.references.shipped import PARSER
from elcrf_allennlp.references.writers import jats, report, tei
from elcrf_allennlp.references.writers.bibtex import bibtex_entry, citation_key
from elcrf_allennlp.references.writers.latex import stand_ins
from elcrf_allennlp.references.writers.ris import ris_entry
from elcrf_allennlp.references.writers.spreadsheet import CSV
from elcrf_allennlp.sources.layouts import common_layouts

_BIBTEX = Kind("BibTeX", "application/x-bibtex", (".bib",), rb"\s*@\w+\{")
_RIS = Kind("RIS", "application/x-research-info-systems", (".ris",), rb"TY  - ")
_XML = Kind("XML", "application/xml", (".xml", ".tei", ".jats"), rb"<\?xml .*\n<(?:TEI|ref-list)")
_UNSAFE = re.compile(r"[^\w:./+*!?-]")


def _key(one: Prediction) -> str:
    """A library's own, less what a format can't hold, or else the author and the year."""
    record, entry = one["record"], (one.get("match") or {}).get("record") or {}
    is_taken = "id" in entry and entry["id"] == record.get("id")
    return _UNSAFE.sub("_", entry["id"]) if is_taken else citation_key(record)


def _xml_key(one: Prediction) -> str:
    return re.sub(r"^(?![^\W\d])|[^\w.-]", "_", _key(one))


def _section(one: Prediction) -> str:
    return marked_text.section(one, _short_name, remarks=list(report.remarks(one)))


def _csl(one: Prediction) -> str:
    item = {**one["record"], "id": KEY}
    if "et_al" in one:
        item["custom"] = {"et-al": one["et_al"]}
    escaped_key = formats.as_json(KEY)
    return formats.as_json(item).replace(escaped_key, f'"{KEY}"')


def _bibtex(one: Prediction) -> str:
    entry = bibtex_entry(one["record"], KEY, one.get("et_al", ()))
    return stand_ins(entry) + entry + "\n"


def _tei(one: Prediction) -> str:
    entry = tei.bibl_struct(one["record"], "key", one["text"], one.get("et_al", ()))
    return entry.replace('"key"', f'"{KEY}"', 1)


def _jats(one: Prediction) -> str:
    return jats.ref(one["record"], "key", one.get("et_al", ())).replace('"key"', f'"{KEY}"', 1)


def _ris(one: Prediction) -> str:
    return ris_entry(one["record"], KEY, one.get("et_al", ()))


def _short_name(label: str) -> str:
    return label.rpartition("/")[2].removeprefix("person-")


_FORMATS = {
    "jsonl": formats.JSONL,
    "records": formats.records_alone(["id", "et_al", "sources", "match"]),
    "csl": formats.json_list(_csl)._replace(key=_key),
    "json": formats.JSON,
    "bibtex": Format(_bibtex, _BIBTEX, (".bib",), key=_key),
    "ris": Format(_ris, _RIS, (".ris",), key=_key),
    "tei": Format(_tei, _XML, (".xml", ".tei"), lambda: tei.HEAD, "", tei.FOOT, _xml_key),
    "jats": Format(_jats, _XML, (".jats",), lambda: jats.HEAD, "", jats.FOOT, _xml_key),
    "csv": CSV,
    "html": formats.html_page("References", _section)._replace(arranged=report.attention_first),
    **formats.FOR_TRAINING,
}
REFERENCES = Task(
    "citation",
    "References",
    layouts={**common_layouts("lines", rejoined_lines), "auto": cut},
    formats=_FORMATS,
    record=lambda spans, text, threshold, fields: described(spans, text, fields),
    is_a_find=lambda one: one.get("is_reference", True),
    short_name=_short_name,
    find=in_document,
    link=linked,
    amend=amended,
    model=PARSER,
    plugin="elcrf_allennlp.recipes.readers",
    operations={
        "compare": "elcrf_allennlp.references.matching.comparison:compared",
        "merge": "elcrf_allennlp.references.matching.merging:merged",
        "catalogue": "elcrf_allennlp.references.jobs:catalogue",
        "match": "elcrf_allennlp.references.matching.matches:matched",
        "finish": "elcrf_allennlp.references.jobs:finished",
        "routes": "elcrf_allennlp.references.routes:routes",
        "finetune": "elcrf_allennlp.recipes.teaching:finetune",
        "synthesize": "elcrf_allennlp.recipes.restyling:synthesized",
    },
)
