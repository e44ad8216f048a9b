"""The server's addresses. None of them takes a file's name."""

import inspect
import re
from importlib.resources import files
from pathlib import PurePath
from typing import Any

import jsonschema_rs
import orjson
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route

from ..errors import FacialScoreError
from .desk import Desk

_CALLS = {
    *("start", "sheet", "codes", "edit", "groups", "members"),
    *("curve", "clock", "video", "points", "elan"),
}
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_PIECE = 2 << 20  # bytes; a browser has six connections, which looping videos must not hold


def _object(required: list[str], **fields: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": fields,
        "required": required,
        "additionalProperties": False,
    }


_TIME, _NUMBER = {"type": "number"}, {"type": "integer", "minimum": 0}
_TEXT, _FLAG = {"type": "string"}, {"type": "boolean"}
_CODE = _object(
    ["begin", "end", "label"],
    **dict.fromkeys(("begin", "end"), _TIME),
    **{name: {"type": ["string", "null"]} for name in ("side", "intensity", "source")},
    label=_TEXT,
    source_time={"type": ["number", "null"]},
    odd=_FLAG,
)
_CODES = {"type": "array", "items": _CODE}
_CHANGE = _object(["recording", "remove", "add"], recording=_NUMBER, remove=_CODES, add=_CODES)
_ARGUMENTS = _object(
    [],
    **dict.fromkeys(("coder", "source", "query", "name"), _TEXT),
    **dict.fromkeys(("recording", "revision"), _NUMBER),
    **dict.fromkeys(("begin", "end"), _TIME),
    scope=_NUMBER | {"type": ["integer", "null"]},
    convert=_FLAG,
    changes={"type": "array", "items": _CHANGE},
)


def application(desk: Desk, token: str) -> Starlette:
    page = {each.name: each for each in (files(__package__) / "page").iterdir()}
    validator = jsonschema_rs.validator_for(_ARGUMENTS)

    def static(request: Request) -> Response:
        name = request.path_params["name"] or "index.html"
        if name not in page:
            return Response(status_code=404)
        return Response(page[name].read_bytes(), media_type=_TYPES.get(PurePath(name).suffix))

    async def call(request: Request) -> Response:
        if request.path_params["name"] not in _CALLS:
            return Response(status_code=404)
        method = getattr(desk, request.path_params["name"])
        try:
            validator.validate(arguments := orjson.loads(await request.body()))
            inspect.signature(method).bind(**arguments)
        except (ValueError, TypeError):
            raise FacialScoreError("The request is malformed. Reload the page.") from None
        answer = await run_in_threadpool(method, **arguments)
        return Response(answer) if isinstance(answer, bytes) else _json(answer)

    def video(request: Request) -> Response:
        asked = re.fullmatch(
            r"bytes=(\d{1,15})-(\d{0,15})", request.headers.get("range", "bytes=0-")
        )
        first = int(asked[1]) if asked else 0
        count = int(asked[2]) + 1 - first if asked and asked[2] else _PIECE
        footage = desk.footage(request.path_params["recording"])
        data, size = footage.read(first, max(0, min(count, _PIECE)))
        if not asked or not data:
            return Response(None, 416, {"Content-Range": f"bytes */{size}"})
        headers = {"Content-Range": f"bytes {first}-{first + len(data) - 1}/{size}"}
        return Response(data, 206, headers | {"Accept-Ranges": "bytes"}, "video/mp4")

    routes = [
        Route("/api/{name}", call, methods=["POST"]),
        Route("/video/{recording:int}", video),
        Route("/{name:path}", static),
    ]
    return Starlette(
        routes=[Mount(f"/{token}", routes=routes)],
        exception_handlers={FacialScoreError: lambda _, error: _json({"error": str(error)}, 400)},
    )


def _json(answer: object, status: int = 200) -> Response:
    text = orjson.dumps(answer, option=orjson.OPT_SERIALIZE_NUMPY)
    return Response(text, status, media_type="application/json")
