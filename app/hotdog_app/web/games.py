"""The games that the server holds, live or replayed, and what a page is shown of them."""

import contextlib
import secrets
import threading
import time
from collections.abc import Sequence
from http import HTTPStatus
from typing import Any, NamedTuple

import numpy as np

from hotdog_app.play.coach import Coach
from hotdog_app.play.match import Match, Replay, Step
from hotdog_app.play.names import seat_names
from hotdog_app.play.outlook import awaits_decision, landings, left_in_bag, ties
from hotdog_app.web.guards import Refusal
from hotdog_app.web.offers import described
from hotdog_env import Action, Table
from hotdog_env.records.writing import up_to_round
from hotdog_env.support.common import Array
from hotdog_env.support.errors import brief

MAX_GAMES = 200
IDLE_SECONDS = 3600  # after which a game may be dropped to make room
MAX_STEPS = 5000  # of one game; the presets' take about 50
MAX_SKIPPED_STEPS = 200  # in one request, so that none holds a thread for long
ID_BYTES = 16  # too many to guess


class Position(NamedTuple):
    """What the seats saw before a step."""

    frame: int  # the index of the table that awaited the step
    observations: Array  # (seats, features)
    masks: Array  # (seats, 5)


def check_length(steps: int) -> None:
    """Raise a `Refusal` if a game of this many steps is too long to hold."""
    if steps > MAX_STEPS:
        message = f"a game here has at most {MAX_STEPS:,} steps"
        raise Refusal(message, "too_long", HTTPStatus.REQUEST_ENTITY_TOO_LARGE)


class Game:
    """A match or a replay, with its history, that several requests may use at once.

    Only steps that have been played are kept, so no reply can hold what is still to come. Their
    tables come from the source with any hidden coins already face down.

    Args:
        source: Not yet stepped.
        agent_locks: Held during each step, as a user's agent may not expect two callers at once.
        other_names: Of agents that do not play here, from which the seats' must be told apart.

    Attributes:
        id: The secret by which a page names the game.
        lock: Hold it to read several attributes that must agree.
        steps: Those played so far.
        tables: One for each frame: the table after each opening of fists and each die pick.
        positions: The one before each step, and the present one if it awaits a decision.
        place: For a game of an uploaded record, where it stands among the others.
        coach: Made when advice is first asked for.
        last_used: By `time.monotonic`.
    """

    def __init__(
        self,
        source: Match | Replay,
        agent_locks: Sequence[threading.Lock] = (),
        other_names: Sequence[str] = (),
    ) -> None:
        self.source = source
        self.id = secrets.token_urlsafe(ID_BYTES)
        self.lock = threading.RLock()
        self._moving = threading.Lock()  # held while an agent thinks, which `lock` is not
        # Of a watched game before its latest step: its number of frames, and its text.
        self._last_record = (0, "")
        self.steps: list[Step] = []
        self.tables: list[Table] = []
        self.positions: list[Position] = []
        self.place: dict[str, Any] | None = None
        self.coach: Coach | None = None
        self.last_used = time.monotonic()
        self._agent_locks = agent_locks
        self._labels = seat_names(source.names, other_names)
        self._frames: list[dict[str, Any]] = []
        self._add_frames(Step([], [], source.opening, []))

    @property
    def over(self) -> bool:
        """Whether there is no further step."""
        if isinstance(self.source, Replay) and self.source.ended:
            return True
        return self.tables[-1].phase == "over"

    def move(self, turn: object, action: object, skip: bool) -> bool:
        """Play a step, by the unchecked fields of a request. Returns whether it was played.

        `turn` is the number of steps that the page has seen. A move for another turn does nothing,
        so one that is sent twice is played once. `skip` goes on to the person's next decision.
        """
        if type(turn) is not int:  # JSON's true would pass `isinstance`
            raise Refusal("a move must say which turn it is for")
        with self._moving:
            if turn != len(self.steps) or self.over:
                return False
            if not self.source.is_asked():
                self._step(Action.STOP)
            elif type(action) is int and action in self._legal_actions():
                self._step(action)
            else:
                raise Refusal(f"{brief(action)} is not a legal action now")
            if skip:
                self._skip_to_decision()
            return True

    def view(self, since: int = 0) -> dict[str, Any]:
        """All that the page draws from, without the first `since` frames, which it has."""
        with self.lock:
            source = self.source
            return {
                "id": self.id,
                "mode": self._mode(),
                "names": source.names,
                "labels": self._labels,
                "rules": described(source.rules),
                "record": self.place,
                # The seed foretells every coin. It is a text, as it may be too large for
                # JavaScript.
                "seed": str(source.seed) if isinstance(source, Match) and self.over else None,
                "has_models": isinstance(source, Match) and bool(source.models),
                "turn": len(self.steps),
                "over": self.over,
                "actions": self._legal_actions() if source.is_asked() else [],
                "frames": self._frames[since:],
            }

    def summary(self) -> dict[str, Any]:
        """Enough for the first page to offer the game."""
        with self.lock:
            about = {"mode": self._mode(), "labels": self._labels, "round": self.tables[-1].round}
            return {"id": self.id, **about}

    def record(self, frames_seen: int = 0) -> str:
        """The game so far, but for what foretells a coin or lies past any `frames_seen`."""
        with self.lock:
            if self._mode() != "watch" or not 0 < frames_seen < len(self.tables):
                return self.source.record(with_secrets=self.over)
            frames_before, text = self._last_record
            if frames_seen > frames_before:
                text = self.source.record(with_secrets=False)
            return up_to_round(text, self.tables[frames_seen - 1].round)

    def _mode(self) -> str:
        if isinstance(self.source, Replay):
            return "replay"
        return "play" if self.source.person else "watch"

    def _legal_actions(self) -> list[int]:
        legal: list[int] = np.flatnonzero(self.positions[-1].masks[0]).tolist()
        return legal

    def _skip_to_decision(self) -> None:
        for _ in range(MAX_SKIPPED_STEPS):
            if self.over or self.source.is_asked():
                return
            self._step(Action.STOP)

    def _step(self, action: int) -> None:
        check_length(len(self.steps) + 1)
        with contextlib.ExitStack() as stack:
            for lock in self._agent_locks:
                stack.enter_context(lock)
            if isinstance(self.source, Match):
                self.source.ask_models()
            with self.lock:
                if self._mode() == "watch":
                    self._last_record = len(self.tables), self.record()
                self.steps.append(self.source.step(action))
                self._add_frames(self.steps[-1])

    def _add_frames(self, step: Step) -> None:
        """Keep what has just happened, and the position that it leads to."""
        frames = [self._frame(table) for table in step.frames]
        *earlier, frames[0]["mixes"] = step.mixes or [{}]
        if self.source.rules.hidden:
            frames[0]["earlier_mixes"] = earlier
            frames[0]["turned_up"] = [self._frame(table) for table in step.turned_up]
        self._frames += frames
        self.tables += step.frames
        if awaits_decision(self.tables[-1]):
            self.positions.append(Position(len(self.tables) - 1, *self.source.show()))

    def _frame(self, table: Table) -> dict[str, Any]:
        """The table as JSON, with what the page would need the rules to work out."""
        rules = self.source.rules
        frame = {**vars(table), "events": [vars(event) for event in table.events]}
        frame["players"] = [
            {
                **vars(player),
                "bag": left_in_bag(rules, player),
                "landings": landings(rules, table, seat),
            }
            for seat, player in enumerate(table.players)
        ]
        frame["ties"] = [tie._asdict() for tie in ties(table)]
        if rules.hidden:
            frame |= {"earlier_mixes": [], "turned_up": []}
        return {**frame, "mixes": {}, "turn": len(self.steps)}


class GameStore:
    """The server's games by their ids, up to `MAX_GAMES`."""

    def __init__(self) -> None:
        self._games: dict[str, Game] = {}
        self._lock = threading.Lock()

    def add(self, game: Game) -> Game:
        """Hold a game. At the limit the longest unused of those that can be spared makes room."""
        with self._lock:
            if len(self._games) >= MAX_GAMES:
                self._drop_one()
            self._games[game.id] = game
        return game

    def get(self, game_id: str) -> Game:
        """Find a game, which counts as using it. A `Refusal` is raised if it is not held."""
        game = self._games.get(game_id)
        if game is None:
            message = "the server does not hold this game any more"
            raise Refusal(message, "no_game", HTTPStatus.NOT_FOUND)
        game.last_used = time.monotonic()
        return game

    def unfinished(self, game_ids: Sequence[object]) -> list[Game]:
        """Those of these games that are still held, and not over."""
        held = [self._games.get(str(game_id)) for game_id in game_ids]
        return [game for game in held if game is not None and not game.over]

    def _drop_one(self) -> None:
        idle_before = time.monotonic() - IDLE_SECONDS
        spare = [
            game
            for game in self._games.values()
            if game.over or isinstance(game.source, Replay) or game.last_used < idle_before
        ]
        if not spare:
            message = f"{MAX_GAMES} games are open, which is the limit"
            raise Refusal(message, "too_many", HTTPStatus.TOO_MANY_REQUESTS)
        del self._games[min(spare, key=lambda game: game.last_used).id]
