"""The server's routes, which serve this package's own page."""

import itertools
import secrets
from collections.abc import Awaitable, Callable, Iterator
from http import HTTPStatus
from pathlib import Path
from typing import Any

import anyio
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from hotdog_app.play.match import Match
from hotdog_app.web.advice import advice, stand_ins_advice
from hotdog_app.web.games import Game, GameStore
from hotdog_app.web.guards import (
    OwnPageOnly,
    Refusal,
    error_reply,
    json_reply,
    query_number,
    read_body,
    read_json_object,
)
from hotdog_app.web.lobby import Lobby
from hotdog_app.web.records import MAX_UPLOAD_BYTES, Record, RecordStore
from hotdog_env import HotDogError

STATIC = Path(__file__).parent / "static"
DIRECTIONS = {"next": 1, "previous": -1}
SEED_BITS = 63

Handler = Callable[[Request], Awaitable[Response]]


def make_app(lobby: Lobby, seed: int | None = None) -> Starlette:
    """Make the web application.

    Args:
        lobby: What the page may choose from.
        seed: The games take this seed and those after it, in turn. By default, secret random ones.

    Returns:
        The page at `/`, and its routes under `/api`.
    """
    api = _Api(lobby, seed)
    return Starlette(
        routes=[
            _route("GET", "/api/options", api.options),
            _route("POST", "/api/games", api.start_game),
            _route("POST", "/api/replays", api.start_replay),
            _route("POST", "/api/unfinished", api.list_unfinished),
            _route("POST", "/api/records", api.upload_record),
            _route("GET", "/api/records/{record}", api.list_record),
            _route("POST", "/api/records/{record}/replays", api.replay_from_record),
            _route("GET", "/api/games/{game}", api.show_game),
            _route("POST", "/api/games/{game}/moves", api.move),
            _route("GET", "/api/games/{game}/coach", api.ask_coach),
            _route("GET", "/api/games/{game}/record", api.download_record),
            Mount("/", StaticFiles(directory=STATIC, html=True)),
        ],
        middleware=[Middleware(OwnPageOnly)],
    )


class _Api:
    """The handlers. Whatever may wait for a lock or an agent runs in a thread."""

    def __init__(self, lobby: Lobby, seed: int | None) -> None:
        self._lobby = lobby
        self._games = GameStore()
        self._records = RecordStore()
        self._seeds = _random_seeds() if seed is None else itertools.count(seed)
        # The coach queues by itself, so that it can never take the threads that moves need.
        self._coach_queue = anyio.CapacityLimiter(1)

    async def options(self, request: Request) -> Response:
        return json_reply({**self._lobby.options(), "max_upload": MAX_UPLOAD_BYTES})

    async def start_game(self, request: Request) -> Response:
        fields = await read_json_object(request)
        person = not fields.get("watch")

        def start() -> dict[str, Any]:
            chosen = self._lobby.set_up(
                fields.get("rules"), fields.get("agents"), person, fields.get("fingerprint")
            )
            match = Match(
                chosen.rules,
                chosen.names,
                chosen.policies,
                next(self._seeds),
                person,
                chosen.hashes,
            )
            return self._games.add(Game(match, chosen.locks)).view()

        return json_reply(await run_in_threadpool(start))

    async def start_replay(self, request: Request) -> Response:
        upload = await read_body(request, MAX_UPLOAD_BYTES)
        number = query_number(request, "game", default=1)
        try:
            record = await run_in_threadpool(Record, upload)
        except Refusal as refusal:  # this route has one code for all that is wrong with a file
            raise Refusal(str(refusal), "bad_record", refusal.status) from None
        game = await run_in_threadpool(self._records.add(record).open_game, number)
        return json_reply(self._games.add(game).view())

    async def list_unfinished(self, request: Request) -> Response:
        """The page names the games that it began, as the ids of any others are secret."""
        game_ids = (await read_json_object(request)).get("ids")
        if not isinstance(game_ids, list):
            raise Refusal("ids must be a list")
        games = self._games.unfinished(game_ids)
        return json_reply({"games": [await run_in_threadpool(game.summary) for game in games]})

    async def upload_record(self, request: Request) -> Response:
        upload = await read_body(request, MAX_UPLOAD_BYTES)
        record = self._records.add(await run_in_threadpool(Record, upload))
        return json_reply(await run_in_threadpool(record.page, 1))

    async def list_record(self, request: Request) -> Response:
        record = self._records.get(request.path_params["record"])
        number = query_number(request, "game", default=1)
        return json_reply(await run_in_threadpool(record.page, number))

    async def replay_from_record(self, request: Request) -> Response:
        record = self._records.get(request.path_params["record"])
        number = query_number(request, "game", default=1)
        direction = DIRECTIONS.get(request.query_params.get("or", ""), 0)
        game = await run_in_threadpool(record.open_game, number, direction)
        return json_reply(self._games.add(game).view())

    async def show_game(self, request: Request) -> Response:
        return json_reply(await run_in_threadpool(self._game_of(request).view))

    async def move(self, request: Request) -> Response:
        game = self._game_of(request)
        fields = await read_json_object(request)
        since = query_number(request, "since", default=0)

        def play() -> dict[str, Any]:
            played = game.move(fields.get("turn"), fields.get("action"), bool(fields.get("skip")))
            return {**game.view(since), "played": played}

        return json_reply(await run_in_threadpool(play))

    async def ask_coach(self, request: Request) -> Response:
        game = self._game_of(request)
        rules = game.source.rules
        solver = self._lobby.solver
        status = solver.status(rules, len(game.source.names))
        if status["solver"] == "none":
            status |= await anyio.to_thread.run_sync(
                stand_ins_advice, game, limiter=self._coach_queue
            )
        if status["solver"] != "ready":
            return json_reply(status)
        found = await anyio.to_thread.run_sync(
            advice, game, solver.value_function(rules), limiter=self._coach_queue
        )
        return json_reply({**status, **found})

    async def download_record(self, request: Request) -> Response:
        text = await run_in_threadpool(
            self._game_of(request).record, query_number(request, "seen", default=0)
        )
        headers = {"content-disposition": 'attachment; filename="hotdog-game.jsonl"'}
        return Response(text, headers=headers, media_type="application/jsonl")

    def _game_of(self, request: Request) -> Game:
        return self._games.get(request.path_params["game"])


def _random_seeds() -> Iterator[int]:
    """Not a generator, which two threads could not advance at once."""
    return map(secrets.randbits, itertools.repeat(SEED_BITS))


def _route(method: str, path: str, handler: Handler) -> Route:
    """A route that turns the handler's errors into replies."""

    async def guarded(request: Request) -> Response:
        try:
            return await handler(request)
        except Refusal as refusal:
            return error_reply(refusal)
        except HotDogError as error:  # the request was checked, so an agent is at fault
            return error_reply(Refusal(str(error), "bad_agent", HTTPStatus.INTERNAL_SERVER_ERROR))
        except ClientDisconnect:
            return Response(status_code=HTTPStatus.BAD_REQUEST.value)

    return Route(path, guarded, methods=[method])
