"""References as a task."""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from elcrf_allennlp.engine.shapes import Span
from elcrf_allennlp.engine.task import Layout, Plan, Task
from elcrf_allennlp.engine.text.lines import Line
from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.references.fields.record import described
from elcrf_allennlp.references.finding import back_references, lists
from elcrf_allennlp.references.libraries import exports
from elcrf_allennlp.references.shapes import Reference
from elcrf_allennlp.references.writers.formats import FORMATS, short_name
from elcrf_allennlp.sources.layouts import common_layouts
from elcrf_allennlp.sources.reading import is_a_document

if TYPE_CHECKING:
    from fastapi import APIRouter

    from elcrf_allennlp.parser import Parser
    from elcrf_allennlp.references.matcher import Matcher
    from elcrf_allennlp.service.engine import Engine
    from elcrf_allennlp.web.desk import Desk


class References(Task[Reference]):
    name = "citation"
    title = "References"
    shape = Reference
    layouts = {**common_layouts("lines", lists.rejoined_lines), "auto": lists.cut}
    takes = "an export in RIS or BibTeX"
    formats = FORMATS
    links = True

    def in_document(self, lines: list[Line]) -> Iterator[Passage]:
        from elcrf_allennlp.references.callouts.papers import with_callouts

        return lists.in_document(lines, with_callouts)

    def of_export(self, head: Sequence[Line]) -> Layout | None:
        return exports.of_export(head)

    def linked(self, passages: Iterable[Passage]) -> Iterator[Passage]:
        return back_references.linked(passages)

    def record(
        self, spans: list[Span], text: str, threshold: float | None, fields: list[str]
    ) -> Reference:
        return described(spans, text, fields)

    def amended(self, own: Reference, passage: Passage, above: Reference) -> Reference:
        return back_references.amended(own, passage, above)

    def is_a_find(self, result: Reference) -> bool:
        return result.get("is_reference", True)

    def short_name(self, label: str) -> str:
        return short_name(label)

    def matcher(self) -> "Matcher":
        from elcrf_allennlp.references.matcher import Matcher

        return Matcher()

    def add_flags(self, parser: argparse._ActionsContainer) -> None:
        parser.add_argument("--merge", action="store_true", help="give one result for each work")
        parser.add_argument(
            "--review",
            metavar="FILE",
            help="merge, obey the answers in this CSV file, and add the doubtful pairs to it",
        )
        parser.add_argument(
            "--match",
            metavar="LIBRARY",
            help="check each reference against a file in BibTeX, RIS or another export format; "
            "or `crossref`, which sends each one to that service",
        )
        parser.add_argument(
            "--only", choices=["new"], help="with --match, write just what the library lacks"
        )
        add_crossref_flags(parser)

    def plan(self, flags: argparse.Namespace, format: str, inputs: list[str]) -> Plan[Reference]:
        if flags.only and not flags.match:
            raise InputError("--only new needs --match LIBRARY")
        merges = bool(flags.merge or flags.review or self.formats[format].is_of_works)
        if not (merges or flags.match):
            plan = Plan[Reference]()  # two formats lead with what is amiss in any paper
            papers = (path for path in inputs if path != flags.archive and is_a_document(path))
            plan.is_whole = format == "callouts" or (format == "html" and any(papers))
            return plan
        from elcrf_allennlp.references.jobs import MergeAndMatch

        return MergeAndMatch(flags, merges, format == "audit", inputs)

    def desk(self, parser: "Parser[Reference]") -> "Desk[Reference]":
        from elcrf_allennlp.references.desk import ReferenceDesk

        return ReferenceDesk(parser)

    def routes(self, engine: "Engine") -> "APIRouter":
        from elcrf_allennlp.references.routes import routes

        return routes(engine)


def add_crossref_flags(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--mailto", metavar="EMAIL", help="tells Crossref who asks; it answers sooner"
    )
    parser.add_argument("--crossref-url", metavar="URL", help="another address for Crossref's API")
