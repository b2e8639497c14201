"""The application: its routes, its page and its guard."""

import json
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartParser
from starlette.middleware.cors import CORSMiddleware
from starlette.staticfiles import StaticFiles

from elcrf_allennlp import Rules, load
from elcrf_allennlp.engine.runtime.blank import BlankModel
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.integration.imports import include, version
from elcrf_allennlp.outputs.page import render
from elcrf_allennlp.parser import Parser
from elcrf_allennlp.service import api, notices, page_routes
from elcrf_allennlp.service.engine import Engine
from elcrf_allennlp.service.guard import Guard
from elcrf_allennlp.service.learning import Learning
from elcrf_allennlp.web import limits
from elcrf_allennlp.web.replies import json_response

if TYPE_CHECKING:
    from elcrf_allennlp.references.matching.matches import Catalogue

SETTINGS = "ELCRF_SERVE"  # the variable through which `elcrf serve` tells its workers
# Newer FastAPI reports each request, and any error's text, to OpenTelemetry where that is set up.
_NO_TELEMETRY: Any = dict.fromkeys(("tracing", "metrics", "logs", "auto_configure"), False)
MultiPartParser.spool_max_size = limits.FILE_BYTES  # or a large upload would go to the disk


class Settings(TypedDict):
    """The flags of `elcrf serve`."""

    model: str | None
    labels: list[str] | None
    rules: Rules
    match: str | None
    mailto: str | None
    crossref_url: str | None
    host: str
    workers: int
    allow_host: list[str]
    allow_origin: list[str]
    packages: list[str]


def from_environment() -> FastAPI:
    return as_set(json.loads(os.environ[SETTINGS]))


def as_set(settings: Settings) -> FastAPI:
    include(settings["packages"])
    if settings["labels"]:
        parser: Parser = Parser(BlankModel(settings["labels"]))
    else:
        parser = load(settings["model"], rules=settings["rules"])
    catalogue = None
    if settings["match"]:
        opened = parser.task.matcher().catalogue
        catalogue = opened(
            settings["match"], settings["mailto"], settings["crossref_url"], keep=False
        )
    hosts = [settings["host"], *settings["allow_host"]]
    learning = Learning() if _may_learn(settings) else None
    return application(parser, hosts, settings["allow_origin"], catalogue, learning)


def _may_learn(settings: Settings) -> bool:
    """A fit takes the whole machine, so only its own user may start one. One process holds it."""
    is_own = settings["host"] in ("127.0.0.1", "::1", "localhost")
    is_shared = settings["allow_host"] or settings["allow_origin"] or settings["workers"] > 1
    return bool(settings["labels"] and is_own and not is_shared and find_spec("allennlp"))


def application(
    parser: Parser,
    hosts: Sequence[str] = (),
    origins: Sequence[str] = (),
    catalogue: "Catalogue | None" = None,
    learning: Learning | None = None,
) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with notices.diverted():
            yield
        if learning:
            learning.stop()

    # FastAPI's own documentation pages load scripts from elsewhere.
    app = FastAPI(
        title="elcrf",
        version=version(),
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
        telemetry=_NO_TELEMETRY,
    )
    engine = Engine(parser, catalogue, learning)
    app.include_router(api.routes(engine))
    app.include_router(page_routes.routes(engine))
    own = parser.task.routes(engine) or APIRouter()
    app.include_router(own)
    app.include_router(api.status_routes(app.version, own))

    @app.get("/docs", include_in_schema=False)
    async def docs() -> Response:
        return HTMLResponse(render("api.html", schema=app.openapi()))

    app.mount("/", StaticFiles(directory=Path(__file__).parent / "page", html=True))
    for kind in (InputError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _explained)
    app.add_middleware(Guard, hosts=hosts, origins=origins)
    if origins:
        app.add_middleware(
            CORSMiddleware, allow_origins=origins, allow_methods=["*"], allow_headers=["*"]
        )
    return app


def _explained(request: Request, error: Exception) -> Response:
    message = getattr(error, "detail", str(error) if isinstance(error, InputError) else "")
    if isinstance(error, RequestValidationError):
        message = "; ".join(
            f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5]
        )
    response = json_response({"error": message})
    response.status_code = getattr(error, "status_code", 422)
    return response
