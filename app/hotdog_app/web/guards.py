"""Between the network and the routes: who may call, reading a request, and writing a reply."""

import json
from http import HTTPStatus
from typing import Any

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hotdog_env import HotDogError


class Refusal(HotDogError):
    """A request that is turned down. `code` is the kind of cause, which the page translates."""

    def __init__(
        self, message: str, code: str = "bad_request", status: int = HTTPStatus.BAD_REQUEST
    ) -> None:
        super().__init__(message)
        self.code = code
        self.status = int(status)


MAX_JSON_BYTES = 4096
MAX_QUERY_DIGITS = 8
_LOCAL_HOSTS = ("127.0.0.1", "localhost")
_SECURITY_HEADERS = {
    "content-security-policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


class OwnPageOnly:
    """Middleware that turns away another site's page, and adds security headers to every reply.

    Such a page either calls here under its own origin, or has pointed its own host name at this
    address (DNS rebinding).
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_SECURITY_HEADERS)
            await send(message)

        if _is_from_own_page(Headers(scope=scope)):
            await self._app(scope, receive, send_with_headers)
        else:
            message = "only this server's page may call it"
            reply = error_reply(Refusal(message, "forbidden", HTTPStatus.FORBIDDEN))
            await reply(scope, receive, send_with_headers)


def json_reply(content: Any, status: int = HTTPStatus.OK.value) -> Response:
    """JSON escaped to ASCII, since a name in an upload may hold half of a surrogate pair."""
    return Response(json.dumps(content), status, media_type=JSONResponse.media_type)


def error_reply(refusal: Refusal) -> Response:
    """A refusal as the page reads it."""
    return json_reply({"code": refusal.code, "error": str(refusal)}, refusal.status)


async def read_body(request: Request, max_bytes: int) -> bytes:
    """The request's body. A `Refusal` is raised as soon as it is too long."""
    limit = f"the limit is {max_bytes // 1024:,} KiB"
    too_large = Refusal(limit, "too_large", HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
    if int(request.headers.get("content-length", 0)) > max_bytes:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > max_bytes:
            raise too_large
    return bytes(body)


def json_object(body: bytes) -> dict[str, Any]:
    """A request's fields. A `Refusal` is raised if its body is no JSON object."""
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise Refusal("the request is not a JSON object")
    return fields


def query_number(request: Request, name: str, default: int) -> int:
    """A query parameter. A `Refusal` is raised if it is no whole number."""
    text = request.query_params.get(name, str(default))
    if not (text.isascii() and text.isdigit() and len(text) <= MAX_QUERY_DIGITS):
        raise Refusal(f"{name} must be a whole number")
    return int(text)


def _is_from_own_page(headers: Headers) -> bool:
    host = headers.get("host", "").lower()
    own_origin = f"http://{host}"
    is_local = host.partition(":")[0] in _LOCAL_HOSTS
    return is_local and headers.get("origin", own_origin) == own_origin
