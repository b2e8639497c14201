"""The application: its routes, its page and its guard."""

import json
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartParser
from starlette.middleware.cors import CORSMiddleware
from starlette.staticfiles import StaticFiles

from elcrf_allennlp import load
from elcrf_allennlp.engine.runtime.blank import BlankModel
from elcrf_allennlp.errors import InputError
from elcrf_allennlp.integration.imports import include, version
from elcrf_allennlp.outputs.page import render
from elcrf_allennlp.parser import Parser
from elcrf_allennlp.service import api, notices
from elcrf_allennlp.service.engine import Engine
from elcrf_allennlp.service.guard import Guard
from elcrf_allennlp.web import limits
from elcrf_allennlp.web.replies import json_response

SETTINGS = "ELCRF_SERVE"  # the variable through which `elcrf serve` tells its workers
# Newer FastAPI reports each request, and any error's text, to OpenTelemetry where that is set up.
_NO_TELEMETRY: Any = dict.fromkeys(("tracing", "metrics", "logs", "auto_configure"), False)
MultiPartParser.spool_max_size = limits.FILE_BYTES  # or a large upload would go to the disk


def from_environment() -> FastAPI:
    return as_set(json.loads(os.environ[SETTINGS]))


def as_set(settings: dict[str, Any]) -> FastAPI:
    """By the flags of `elcrf serve`."""
    include(settings["packages"])
    if settings["labels"]:
        parser = Parser(BlankModel(settings["labels"]))
    else:
        parser = load(settings["model"], rules=settings["rules"])
    catalogue = None
    if settings["match"]:
        opened = parser.task.matcher().catalogue
        catalogue = opened(
            settings["match"], settings["mailto"], settings["crossref_url"], keep=False
        )
    hosts = [settings["host"], *settings["allow_host"]]
    return application(parser, hosts, settings["allow_origin"], catalogue)


@asynccontextmanager
async def _without_logs(_: FastAPI) -> AsyncIterator[None]:
    with notices.diverted():
        yield


def application(
    parser: Parser, hosts: Sequence[str] = (), origins: Sequence[str] = (), catalogue: Any = None
) -> FastAPI:
    # FastAPI's own documentation pages load scripts from elsewhere.
    app = FastAPI(
        title="elcrf",
        version=version(),
        docs_url=None,
        redoc_url=None,
        lifespan=_without_logs,
        telemetry=_NO_TELEMETRY,
    )
    engine = Engine(parser, catalogue)
    app.include_router(api.routes(engine))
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


def _explained(request: Request, error: Any) -> Response:
    message = getattr(error, "detail", str(error) if isinstance(error, InputError) else "")
    if isinstance(error, RequestValidationError):
        message = "; ".join(
            f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5]
        )
    response = json_response({"error": message})
    response.status_code = getattr(error, "status_code", 422)
    return response
