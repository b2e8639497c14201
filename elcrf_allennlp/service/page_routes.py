"""The page's own routes, which are no public interface. Each is answered from the work it names."""

import ipaddress
from collections.abc import Iterable
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response, UploadFile
from pydantic import BaseModel, SkipValidation

from elcrf_allennlp.engine.shapes import Span
from elcrf_allennlp.engine.text.passages import Passage
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.service.engine import Engine
from elcrf_allennlp.service.learning import Learning
from elcrf_allennlp.web import texts
from elcrf_allennlp.web.desk import Desk, Wanted, of_kind
from elcrf_allennlp.web.limits import Refusal
from elcrf_allennlp.web.replies import Work, json_response, text_response
from elcrf_allennlp.web.shapes import Item, Opened, Part, Row, Text


class Paste(BaseModel):
    text: str
    layout: str


class Viewing(Work):
    has: set[str] = set()  # the keys of the entries that the page has already


class Writing(Work):
    format: str | None = None  # without one, it is the training file
    order: list[str] = []
    only_new: bool = False


class Editing(BaseModel):
    rows: list[SkipValidation[Text]]
    marks: list[SkipValidation[Span]] = []
    text: str = ""
    glue: str | None = None  # what stood between two rows, if they were one
    cuts: list[int] | str = []


def routes(engine: Engine) -> APIRouter:
    router = APIRouter(prefix="/v1/page", include_in_schema=False)

    @router.post("/paste")
    async def paste(asked: Paste) -> Response:
        found = engine.pasted(asked.text, asked.layout)
        return await engine.run(partial(_opened, engine, found, asked.layout, None))

    @router.post("/file")
    async def file(
        file: UploadFile, layout: Annotated[str, Form()], column: Annotated[str, Form()] = ""
    ) -> Response:
        found = await engine.read_some(file, layout, column or None)
        return await engine.run(partial(_opened, engine, found, layout, column))

    @router.post("/items")
    async def items(asked: Work) -> Response:
        return await engine.at_desk(asked, lambda *_: json_response({}))

    @router.post("/view")
    async def view(asked: Viewing) -> Response:
        return await engine.at_desk(
            asked, lambda desk, work: json_response(desk.view(work, asked.has))
        )

    @router.post("/write")
    async def write(asked: Writing) -> Response:
        def text(desk: Desk, work: list[Item]) -> str:
            if asked.format is None:
                return desk.taught(work)
            return desk.written(work, Wanted(asked.format, asked.order, asked.only_new))

        written = await engine.at_desk(asked, text)
        engine.check_all_written()
        return text_response(written, "text/plain")

    _add_edits(router, engine)
    if engine.learning:
        _add_learning(router, engine, engine.learning)
    return router


def _add_edits(router: APIRouter, engine: Engine) -> None:
    """Each gives the rows' new texts and marks, for the page to store."""
    desk = engine.task.desk(engine.parser)

    @router.post("/mark")
    async def mark(asked: Editing) -> Response:
        return await engine.checked(lambda: json_response(desk.marked(asked.rows[0], asked.marks)))

    @router.post("/retype")
    async def retype(asked: Editing) -> Response:
        def work() -> Response:
            new = texts.retyped(asked.rows[0], asked.text)
            return json_response({"row": new, "again": desk.is_read_again(asked.rows[0], new)})

        return await engine.checked(work)

    @router.post("/recut")
    async def recut(asked: Editing) -> Response:
        return await engine.checked(lambda: json_response({"parts": _recut(desk, asked)}))


def _add_learning(router: APIRouter, engine: Engine, learning: Learning) -> None:
    @router.post("/learn")
    async def learn(asked: Work, request: Request) -> Response:
        if not (request.client and ipaddress.ip_address(request.client.host).is_loopback):
            raise Refusal(403, "a model is learned only for a page on this machine")

        def examples(desk: Desk, work: list[Item]) -> tuple[str, list[str]]:
            rows = of_kind(work, "row", Row)
            return desk.taught(work), [row["text"] for row in rows if "seen" not in row]

        learning.start(*await engine.at_desk(asked, examples))
        return json_response(learning.status)

    @router.get("/learning")
    async def status() -> Response:
        return json_response(learning.status)

    @router.get("/model.elcrf")
    async def model() -> Response:
        if not learning.file:
            raise Refusal(404, "no model has been learned since the server started")
        return Response(learning.file, media_type="application/octet-stream")


def _recut(desk: Desk, asked: Editing) -> list[Part]:
    """One row, or two together, cut anew."""
    whole, last = asked.rows[0], asked.rows[-1]
    if len(asked.rows) > 1:
        pair = whole["text"], last["text"]
        text = desk.together(*pair) if asked.glue is None else asked.glue.join(pair)
        whole = texts.joined(whole, last, text)
    text, seam = whole["text"], len(whole["text"]) - len(last["text"].lstrip())
    cuts = desk.cuts(text, asked.cuts, seam) if isinstance(asked.cuts, str) else asked.cuts
    return texts.divided(whole, cuts)


def _opened(engine: Engine, found: Iterable[Passage], layout: str, column: str | None) -> Response:
    """What is no find is left out, unless the person said how to divide the text."""
    opened, desk = Opened(rows=[], left_out=[], warnings=[]), engine.task.desk(engine.parser)
    for passage, one in engine.divided(found, {}, opened["left_out"].append):
        if isinstance(one, InputError):
            text, reason = passage.text, one.cause
            opened["warnings"].append(f"Line {passage.line}: {reason}" if passage.line else reason)
        elif (one["text"].strip() or passage.columns) and (
            layout != "auto" or engine.task.is_a_find(one)
        ):
            opened["rows"].append(desk.new_row(passage, one, column))
            continue
        else:
            text, reason = one["text"], "no reference"
        opened["left_out"].append({**passage.place, "text": text, "reason": reason})
    opened["left_out"] = [line for line in opened["left_out"] if line["text"].strip()]
    opened["warnings"] += engine.warnings
    return json_response(opened)
