"""The server's routes. They serve this package's own page, and are not a public interface."""

import itertools
import json
import secrets
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import anyio
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hotdog_agents.records.reading import records_in
from hotdog_app.match import Match
from hotdog_app.web.coach import coach
from hotdog_app.web.games import MAX_STEPS, Game, Games, Replay
from hotdog_app.web.lobby import Lobby, Refusal
from hotdog_env.errors import HotDogError
from hotdog_env.files import encoding_of

STATIC = Path(__file__).parent / "static"
MAX_UPLOAD, MAX_REQUEST = 2**20, 4096
_HEADERS = {
    "content-security-policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


def _json(content: Any, status: int = 200) -> Response:
    # Escaped to ASCII, since a name in an upload may hold half of a surrogate pair.
    return Response(json.dumps(content), status, media_type=JSONResponse.media_type)


class OwnPageOnly:
    """Turns away another site's page, whether it calls here or has renamed this address."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers, app = Headers(scope=scope), self._app
        host = headers.get("host", "").lower()
        local = host.partition(":")[0] in ("127.0.0.1", "localhost")
        if not local or headers.get("origin", f"http://{host}") != f"http://{host}":
            app = _json({"code": "forbidden", "error": "only this server's page may call it"}, 403)
        await app(scope, receive, with_headers)


async def _body(request: Request, limit: int) -> bytes:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise Refusal(413, "too_large", f"the limit is {limit // 1024:,} KiB")
    return body


async def _fields(request: Request) -> dict[str, Any]:
    body = await _body(request, MAX_REQUEST)
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise Refusal(400, "bad_request", "the request is not a JSON object")
    return fields


def _number(request: Request, name: str, default: int) -> int:
    text = request.query_params.get(name, str(default))
    if not (text.isascii() and text.isdigit() and len(text) < 9):
        raise Refusal(400, "bad_request", f"{name} must be a whole number")
    return int(text)


def _uploaded(data: bytes, number: int) -> Game:
    try:
        record = next(itertools.islice(records_in(data), max(number - 1, 0), None), None)
        if record is None or not number:
            raise HotDogError(f"it has no game {number}")
        if record.length > MAX_STEPS:
            raise Refusal(413, "too_long", f"a game here has at most {MAX_STEPS:,} steps")
        replay = Replay(record, data.decode(encoding_of(data)))
        if not replay.opening():
            raise HotDogError("nothing happened in that game")
        return Game(replay)
    except Refusal:
        raise
    except (HotDogError, UnicodeError) as error:
        raise Refusal(400, "bad_record", str(error)) from None


def make_app(lobby: Lobby, seed: int | None = None) -> Starlette:
    """With a `seed`, the games take that seed and those after it, in turn."""
    games, solving = Games(), anyio.CapacityLimiter(1)
    seeds = iter(lambda: secrets.randbits(63), None) if seed is None else itertools.count(seed)

    def game_of(request: Request) -> Game:
        return games.get(request.path_params["game"])

    async def options(request: Request) -> Response:
        return _json({**lobby.options(), "max_upload": MAX_UPLOAD})

    async def create(request: Request) -> Response:
        fields = await _fields(request)
        agents, person = fields.get("agents"), not fields.get("watch")

        def begin() -> dict[str, Any]:
            rules, policies = lobby.seat(fields.get("rules"), agents, person)
            assert isinstance(agents, list)
            locks = [lock for name, lock in lobby.locks.items() if name in agents]
            return games.add(
                Game(Match(rules, agents, policies, next(seeds), person), locks)
            ).view()

        return _json(await run_in_threadpool(begin))

    async def upload(request: Request) -> Response:
        data, number = await _body(request, MAX_UPLOAD), _number(request, "game", 1)
        return _json(games.add(await run_in_threadpool(_uploaded, data, number)).view())

    async def show(request: Request) -> Response:
        return _json(await run_in_threadpool(game_of(request).view))

    async def move(request: Request) -> Response:
        game, fields, since = game_of(request), await _fields(request), _number(request, "since", 0)

        def play() -> dict[str, Any]:
            game.move(fields.get("turn"), fields.get("action"), bool(fields.get("skip")))
            return game.view(since)

        return _json(await run_in_threadpool(play))

    async def advise(request: Request) -> Response:
        game = game_of(request)
        solver = lobby.solver(game.source.rules) if len(game.source.names) == 2 else "none"
        if solver != "ready":
            return _json({"solver": solver})
        # The coach queues by itself, so that it can never take the threads that moves need.
        return _json(
            {"solver": solver, **await anyio.to_thread.run_sync(coach, game, limiter=solving)}
        )

    async def download(request: Request) -> Response:
        saved = {"content-disposition": 'attachment; filename="hotdog-game.jsonl"'}
        text = await run_in_threadpool(game_of(request).record)
        return Response(text, headers=saved, media_type="application/jsonl")

    def route(method: str, path: str, handler: Callable[[Request], Awaitable[Response]]) -> Route:
        async def guarded(request: Request) -> Response:
            try:
                return await handler(request)
            except Refusal as refusal:
                return _json({"code": refusal.code, "error": str(refusal)}, refusal.status)
            except HotDogError as error:
                return _json({"code": "bad_agent", "error": str(error)}, 500)
            except ClientDisconnect:
                return Response(status_code=400)

        return Route(f"/api{path}", guarded, methods=[method])

    return Starlette(
        routes=[
            route("GET", "/options", options),
            route("POST", "/games", create),
            route("POST", "/replays", upload),
            route("GET", "/games/{game}", show),
            route("POST", "/games/{game}/moves", move),
            route("GET", "/games/{game}/coach", advise),
            route("GET", "/games/{game}/record", download),
            Mount("/", StaticFiles(directory=STATIC, html=True)),
        ],
        middleware=[Middleware(OwnPageOnly)],
    )
