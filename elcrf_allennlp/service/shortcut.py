"""Answers the commonest request, a few strings to `/v1/parse`, ahead of FastAPI's routing.

That routing takes as long as a reference does in a batch. Any other request goes on to it.
"""

import json
from typing import Any

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from elcrf_allennlp.service.api import json_response
from elcrf_allennlp.service.engine import Engine

_SHORT = 2000  # bytes of a body


class Shortcut:
    def __init__(self, app: ASGIApp, engine: Engine) -> None:
        self._app, self._engine = app, engine

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_parse = scope.get("path") == "/v1/parse" and scope["method"] == "POST"
        is_json = is_parse and Headers(scope=scope).get("content-type") == "application/json"
        # The guard has read the body, and gives it as often as it is asked.
        if is_json and (items := _strings((await receive())["body"])):
            reply = await self._engine.answer(
                items,
                {},
                lambda found, notes: json_response({"warnings": notes, "left_out": []}, found),
            )
            return await reply(scope, receive, send)
        await self._app(scope, receive, send)


def _strings(body: bytes) -> list[str]:
    try:
        asked: Any = json.loads(body) if len(body) <= _SHORT else None
    except (ValueError, RecursionError):
        return []
    items = asked.get("items") if isinstance(asked, dict) and len(asked) == 1 else None
    return items if isinstance(items, list) and all(type(one) is str for one in items) else []
