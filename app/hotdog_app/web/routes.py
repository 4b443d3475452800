"""The server's routes, which serve this package's own page."""

import itertools
import secrets
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path
from typing import Any

import anyio
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from hotdog_app.web.advice import advice, stand_ins_advice
from hotdog_app.web.games import Game, GameStore
from hotdog_app.web.guards import (
    MAX_JSON_BYTES,
    OwnPageOnly,
    Refusal,
    error_reply,
    json_object,
    json_reply,
    query_number,
    read_body,
)
from hotdog_app.web.lobby import Lobby
from hotdog_app.web.records import MAX_UPLOAD_BYTES, Record, RecordStore
from hotdog_env import HotDogError

STATIC = Path(__file__).parent / "static"
DIRECTIONS = {"next": 1, "previous": -1}
SEED_BITS = 63

Handler = Callable[[Request, bytes], dict[str, Any] | Response]  # also given the request's body


def make_app(lobby: Lobby, seed: int | None = None) -> Starlette:
    """The page at `/`, and its routes under `/api`.

    The games take `seed` and those after it, in turn. By default they take secret random ones.
    """
    api = _Api(lobby, seed)
    # The coach queues by itself, so that it can never take the threads that moves need.
    coach_queue = anyio.CapacityLimiter(1)
    return Starlette(
        routes=[
            _route("GET", "/api/options", api.options),
            _route("POST", "/api/games", api.start_game),
            _route("POST", "/api/unfinished", api.list_unfinished),
            _route("POST", "/api/records", api.upload_record, max_bytes=MAX_UPLOAD_BYTES),
            _route("GET", "/api/records/{record}", api.list_record),
            _route("POST", "/api/records/{record}/replays", api.replay_from_record),
            _route("GET", "/api/games/{game}", api.show_game),
            _route("POST", "/api/games/{game}/moves", api.move),
            _route("GET", "/api/games/{game}/coach", api.ask_coach, queue=coach_queue),
            _route("GET", "/api/games/{game}/record", api.download_record),
            Mount("/", StaticFiles(directory=STATIC, html=True)),
        ],
        middleware=[Middleware(OwnPageOnly)],
    )


class _Api:
    """The handlers. Each runs in a thread, since it may wait for a lock or an agent."""

    def __init__(self, lobby: Lobby, seed: int | None) -> None:
        self._lobby = lobby
        self._games = GameStore()
        self._records = RecordStore()
        self._seeds = None if seed is None else itertools.count(seed)

    def options(self, request: Request, body: bytes) -> dict[str, Any]:
        return {**self._lobby.options(), "max_upload": MAX_UPLOAD_BYTES}

    def start_game(self, request: Request, body: bytes) -> dict[str, Any]:
        seeds = self._seeds or iter([secrets.randbits(SEED_BITS)])
        return self._games.add(self._lobby.new_game(json_object(body), seeds)).view()

    def list_unfinished(self, request: Request, body: bytes) -> dict[str, Any]:
        """The page names the games that it began, as the ids of any others are secret."""
        game_ids = json_object(body).get("ids")
        if not isinstance(game_ids, list):
            raise Refusal("ids must be a list")
        return {"games": [game.summary() for game in self._games.unfinished(game_ids)]}

    def upload_record(self, request: Request, body: bytes) -> dict[str, Any]:
        return self._records.add(Record(body)).page(1)

    def list_record(self, request: Request, body: bytes) -> dict[str, Any]:
        record = self._records.get(request.path_params["record"])
        return record.page(query_number(request, "game", default=1))

    def replay_from_record(self, request: Request, body: bytes) -> dict[str, Any]:
        record = self._records.get(request.path_params["record"])
        number = query_number(request, "game", default=1)
        direction = DIRECTIONS.get(request.query_params.get("or", ""), 0)
        return self._games.add(record.open_game(number, direction)).view()

    def show_game(self, request: Request, body: bytes) -> dict[str, Any]:
        return self._game_of(request).view()

    def move(self, request: Request, body: bytes) -> dict[str, Any]:
        game, fields = self._game_of(request), json_object(body)
        since = query_number(request, "since", default=0)
        played = game.move(fields.get("turn"), fields.get("action"), bool(fields.get("skip")))
        return {**game.view(since), "played": played}

    def ask_coach(self, request: Request, body: bytes) -> dict[str, Any]:
        game, solver = self._game_of(request), self._lobby.solver
        status = solver.status(game.source.rules, len(game.source.names))
        if status["solver"] == "ready":
            return status | advice(game, solver.value_function(game.source.rules))
        return status | stand_ins_advice(game) if status["solver"] == "none" else status

    def download_record(self, request: Request, body: bytes) -> Response:
        text = self._game_of(request).record(query_number(request, "seen", default=0))
        headers = {"content-disposition": 'attachment; filename="hotdog-game.jsonl"'}
        return Response(text, headers=headers, media_type="application/jsonl")

    def _game_of(self, request: Request) -> Game:
        return self._games.get(request.path_params["game"])


def _route(
    method: str,
    path: str,
    handler: Handler,
    max_bytes: int = MAX_JSON_BYTES,
    queue: anyio.CapacityLimiter | None = None,
) -> Route:
    """A route that reads the body, and turns the handler's result or error into a reply."""

    async def guarded(request: Request) -> Response:
        try:
            body = await read_body(request, max_bytes)
            reply = await anyio.to_thread.run_sync(handler, request, body, limiter=queue)
            return reply if isinstance(reply, Response) else json_reply(reply)
        except Refusal as refusal:
            return error_reply(refusal)
        except HotDogError as error:  # the request was checked, so an agent is at fault
            return error_reply(Refusal(str(error), "bad_agent", HTTPStatus.INTERNAL_SERVER_ERROR))
        except ClientDisconnect:
            return Response(status_code=HTTPStatus.BAD_REQUEST.value)

    return Route(path, guarded, methods=[method])
