"""GROBID's citation routes."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, cast
from urllib.parse import parse_qsl

from fastapi import APIRouter, Request, Response
from starlette.datastructures import FormData, UploadFile

from elcrf_allennlp.engine.shapes import Prediction
from elcrf_allennlp.references.fields.variables import in_order
from elcrf_allennlp.references.finding.lists import NO_REFERENCES
from elcrf_allennlp.references.matching.matches import matched
from elcrf_allennlp.references.shapes import Reference
from elcrf_allennlp.references.writers import tei
from elcrf_allennlp.references.writers.bibtex import bibtex_entry
from elcrf_allennlp.web import limits
from elcrf_allennlp.web.limits import Refusal

if TYPE_CHECKING:
    from elcrf_allennlp.service.engine import Engine

_BIBTEX = "application/x-bibtex"
_SINGLE = "/api/processCitation"
_CONSOLIDATIONS = {
    **dict.fromkeys(("1", "TRUE", "WITH_METADATA"), "all"),
    **dict.fromkeys(("2", "WITH_DOI_ONLY"), "DOI"),
}
_MAX_FIELDS = limits.ITEMS + 20
_HELP = f"""With `Accept: {_BIBTEX}` the reply is BibTeX, and else TEI. `includeRawCitations=1` adds
the text. `consolidateCitations` asks Crossref only if the server was started to do so."""


def _reply(request: Request, form: FormData, results: Sequence[Prediction]) -> Response:
    """An item that gave nothing keeps its place, as an empty entry."""
    if not any(one.get("confidence") for one in results):
        return Response(status_code=204)
    with_raw = str(form.get("includeRawCitations")).lower() in ("1", "true")
    single = _is_single(request)
    as_bibtex, entries = _BIBTEX in request.headers.get("accept", ""), []
    for i, one in enumerate(cast(Sequence[Reference], results)):
        record, raw = one.get("record", {}), one.get("text", "") if with_raw else None
        if "error" in one:
            record = {"note": one["error"]}
        roles = one.get("et_al", ())
        if as_bibtex:
            entries.append(bibtex_entry(record, "-1" if single else str(i), roles, raw or ""))
        else:
            entries.append(tei.bibl_struct(record, "" if single else f"b{i}", raw, roles))
    text = "".join(entries if single or as_bibtex else (tei.HEAD, *entries, tei.FOOT))
    media_type = _BIBTEX if as_bibtex else "application/xml"
    return Response(text, media_type=f"{media_type}; charset=UTF-8")


def _is_single(request: Request) -> bool:
    return request.url.path.endswith(_SINGLE)


def _consolidation(engine: "Engine", form: FormData) -> str:
    asked = str(form.get("consolidateCitations")).upper()
    return _CONSOLIDATIONS.get(asked, "") if engine.catalogue else ""


def _consolidated(engine: "Engine", form: FormData, result: Reference) -> Reference:
    if not (engine.catalogue and (wanted := _consolidation(engine, form))) or "error" in result:
        return result
    record = matched(result, engine.catalogue)["record"]
    gained = {name: value for name, value in record.items() if wanted in ("all", name)}
    return {**result, "record": in_order({**result["record"], **gained})}


async def _form(request: Request) -> FormData:
    """Starlette would read raw UTF-8, as `curl -d` sends it, as Latin-1."""
    if "urlencoded" not in request.headers.get("content-type", ""):
        return await request.form(max_fields=_MAX_FIELDS, max_part_size=limits.BODY_BYTES)
    try:
        body = (await request.body()).decode()
        limits.check_count(body.count("citations="))
        return FormData(parse_qsl(body, True, errors="strict", max_num_fields=_MAX_FIELDS))  # type: ignore[arg-type]
    except UnicodeError:
        raise Refusal(400, "the form is not in UTF-8") from None
    except ValueError:
        raise Refusal(400, f"the form has over {_MAX_FIELDS:,} fields") from None


def routes(engine: "Engine") -> APIRouter:
    def answer(request: Request, form: FormData, results: Iterable[Prediction]) -> Response:
        found = [_consolidated(engine, form, cast(Reference, one)) for one in results]
        return _reply(request, form, found)

    async def citations(request: Request) -> Response:
        form = await _form(request)
        given = form.getlist("citations")[: 1 if _is_single(request) else None]
        texts = [text for text in given if isinstance(text, str)]
        if not texts or len(texts) < len(given):
            raise Refusal(400, "the form needs a field `citations`")
        limits.check_count(len(texts))
        if _consolidation(engine, form):  # it waits for Crossref, so it needs a thread
            return await engine.run(lambda: answer(request, form, engine.parser.many(texts)))
        return await engine.answer(texts, {}, lambda found: _reply(request, form, found))

    async def references(request: Request) -> Response:
        form = await _form(request)
        if not isinstance(file := form.get("input"), UploadFile):
            raise Refusal(400, "the form needs a file `input`")
        found = [passage for passage in await engine.read(file, "auto") if not passage.left_out]
        if found and not any(passage.line for passage in found):
            if found[0].problem == NO_REFERENCES:
                return Response(status_code=204)
            raise Refusal(400, found[0].problem)
        return await engine.run(lambda: answer(request, form, engine.tagged(found, {})))

    router = APIRouter()
    for path, handler, takes in (
        (_SINGLE, citations, "a form with `citations`"),
        ("/api/processCitationList", citations, "a form that repeats `citations`"),
        ("/api/processReferences", references, "a PDF as `input`"),
    ):
        router.post(path, summary=f"GROBID: {takes}", description=_HELP)(handler)
        router.put(path, include_in_schema=False)(handler)
    return router
