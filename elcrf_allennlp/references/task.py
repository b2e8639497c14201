"""References as a task."""

from functools import partial

from elcrf_allennlp.engine.task import KEY, Format, Prediction, Task
from elcrf_allennlp.outputs import formats, marked_text
from elcrf_allennlp.references.fields.record import (
    described,
    shortened_roles,
)
from elcrf_allennlp.references.finding.links import amended, linked
from elcrf_allennlp.references.finding.lists import (
    cut,
    in_document,
    rejoined_lines,
)
from elcrf_allennlp.references.writers import tei
from elcrf_allennlp.references.writers.bibtex import bibtex_entry, citation_key
from elcrf_allennlp.references.writers.latex import stand_ins
from elcrf_allennlp.references.writers.ris import ris_entry
from elcrf_allennlp.references.writers.spreadsheet import CSV
from elcrf_allennlp.sources.layouts import common_layouts


def _key(one: Prediction) -> str:
    return citation_key(one["record"])


def _csl(one: Prediction) -> str:
    return formats.as_json({**one["record"], "id": KEY}).replace('"\\u0000"', f'"{KEY}"')


def _bibtex(one: Prediction) -> str:
    entry = bibtex_entry(one["record"], KEY, shortened_roles(one))
    return stand_ins(entry) + entry + "\n"


def _tei(one: Prediction) -> str:
    return tei.bibl_struct(one["record"], "key", one["text"]).replace('"key"', f'"{KEY}"', 1)


def _ris(one: Prediction) -> str:
    return ris_entry(one["record"], KEY)


def _short_name(label: str) -> str:
    return label.rpartition("/")[2].removeprefix("person-")


_FORMATS = {
    "jsonl": formats.JSONL,
    "records": formats.records_alone(["id"]),
    "csl": formats.json_list(_csl)._replace(key=_key),
    "json": formats.JSON,
    "bibtex": Format(_bibtex, "application/x-bibtex", (".bib",), key=_key),
    "ris": Format(_ris, "application/x-research-info-systems", (".ris",), key=_key),
    "tei": Format(_tei, "application/xml", (".xml", ".tei"), lambda: tei.HEAD, "", tei.FOOT, _key),
    "csv": CSV,
    "html": formats.html_page("References", partial(marked_text.section, short_name=_short_name)),
    **formats.FOR_TRAINING,
}
REFERENCES = Task(
    "citation",
    "References",
    layouts={**common_layouts("lines", rejoined_lines), "auto": cut},
    formats=_FORMATS,
    record=lambda spans, text, threshold: described(spans, text),
    short_name=_short_name,
    find=in_document,
    link=linked,
    amend=amended,
)
