"""The games that the server holds, live or replayed, and what a page is shown of them."""

import contextlib
import dataclasses
import secrets
import threading
import time
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from hotdog_agents import GameRecord
from hotdog_app.match import Match, Step
from hotdog_app.web.lobby import Refusal
from hotdog_env import Action, Rules, Table
from hotdog_env.engine.game import landing
from hotdog_env.engine.state import Array, pack
from hotdog_env.errors import brief
from hotdog_env.rules import as_dict, full_bag
from hotdog_env.table import code_of

MAX_GAMES = 200
IDLE_SECONDS = 3600  # after which a game may be dropped to make room
MAX_STEPS = 5000  # of one game; the presets' take about 50
MAX_SKIPPED = 200  # steps in one request


class Replay:
    """A recorded game that is stepped through as a `Match` is."""

    person = False

    def __init__(self, record: GameRecord, text: str) -> None:
        self.rules, self.names, self._text = record.rules, list(record.seats), text
        self._arrays, self._played = record.arrays(), 0
        self._frames: list[list[Table]] = [[]]
        for table in record.tables():
            if table.events[0].kind != "roll":  # a new round follows from the same decision
                self._frames.append([])
            self._frames[-1].append(table)

    @property
    def ended(self) -> bool:
        return self._played == len(self._frames) - 1

    def opening(self) -> list[Table]:
        return self._frames[0]

    def is_asked(self) -> bool:
        return False

    def show(self) -> tuple[Array, Array]:
        return self._arrays["observations"][self._played], self._arrays["masks"][self._played]

    def step(self, action: int) -> Step:
        self._played += 1
        actions = self._arrays["actions"][self._played - 1].tolist()
        return Step(actions, {}, self._frames[self._played])

    def record(self, with_seed: bool) -> str:
        return self._text


class Game:
    """Only steps that have been played are kept, so no reply can hold what is still to come."""

    def __init__(self, source: Match | Replay, agent_locks: Sequence[threading.Lock] = ()) -> None:
        self.id, self.source, self.lock = secrets.token_urlsafe(16), source, threading.RLock()
        self.steps: list[Step] = []
        self.used, self._agent_locks = time.monotonic(), agent_locks
        self.notes: list[dict[str, Any]] = []  # the coach's, one for each position so far
        self._packed = pack(source.rules, len(source.names))
        self._frames = [self._frame(table, {}, 0) for table in source.opening()]
        self.positions: list[tuple[Array, Array]] = [] if self.over else [source.show()]

    @property
    def over(self) -> bool:
        ended = isinstance(self.source, Replay) and self.source.ended
        return ended or self._frames[-1]["phase"] == "over"

    @property
    def winner(self) -> int | None:
        winner: int | None = self._frames[-1]["winner"]
        return winner

    def move(self, turn: object, action: object, skip: bool) -> None:
        """Play a step or, with `skip`, up to the person's next decision. Stale moves do nothing."""
        with self.lock:
            if type(turn) is not int:
                raise Refusal(400, "bad_request", "a move must say which turn it is for")
            if turn != len(self.steps) or self.over:
                return
            if self.source.is_asked() and (type(action) is not int or action not in self._legal()):
                raise Refusal(400, "bad_request", f"{brief(action)} is not a legal action now")
            self._step(
                action if isinstance(action, int) and self.source.is_asked() else Action.STOP
            )
            for _ in range(MAX_SKIPPED * skip):
                if self.over or self.source.is_asked():
                    break
                self._step(Action.STOP)

    def view(self, since: int = 0) -> dict[str, Any]:
        with self.lock:
            source = self.source
            mode = "replay" if isinstance(source, Replay) else "play" if source.person else "watch"
            return {
                "id": self.id,
                "mode": mode,
                "names": source.names,
                "rules": {**as_dict(source.rules), "bag": full_bag(source.rules)},
                "turn": len(self.steps),
                "over": self.over,
                "actions": self._legal() if source.is_asked() else [],
                "frames": self._frames[since:],
            }

    def record(self) -> str:
        with self.lock:
            return self.source.record(with_seed=self.over)

    def _legal(self) -> list[int]:
        legal: list[int] = np.flatnonzero(self.positions[-1][1][0]).tolist()
        return legal

    def _step(self, action: int) -> None:
        if len(self.steps) >= MAX_STEPS:
            raise Refusal(413, "too_long", f"a game here has at most {MAX_STEPS:,} steps")
        with contextlib.ExitStack() as stack:
            for lock in self._agent_locks:  # a user's agent may not expect two callers at once
                stack.enter_context(lock)
            step = self.source.step(action)
        self.steps.append(step)
        for index, table in enumerate(step.frames):
            self._frames.append(self._frame(table, {} if index else step.mixes, len(self.steps)))
        if not self.over:
            self.positions.append(self.source.show())

    def _frame(self, table: Table, mixes: dict[int, list[float]], turn: int) -> dict[str, Any]:
        frame, rules = dataclasses.asdict(table), self.source.rules
        for shown, player in zip(frame["players"], table.players, strict=True):
            shown["bag"] = _left_in_bag(rules, player.coins)
            codes = map(code_of, table.dice)
            shown["landings"] = [landing(self._packed[0], player.position, face) for face in codes]
        return {**frame, "mixes": mixes, "turn": turn}


def _left_in_bag(rules: Rules, coins: Sequence[object]) -> list[object]:
    return list((Counter[object](full_bag(rules)) - Counter(coins)).elements())


class Games:
    def __init__(self) -> None:
        self._games: dict[str, Game] = {}
        self._lock = threading.Lock()

    def add(self, game: Game) -> Game:
        with self._lock:
            if len(self._games) >= MAX_GAMES:
                stale = time.monotonic() - IDLE_SECONDS
                spare = [old for old in self._games.values() if old.over or old.used < stale]
                if not spare:
                    raise Refusal(
                        429, "too_many", f"{MAX_GAMES} games are open, which is the limit"
                    )
                del self._games[min(spare, key=lambda old: old.used).id]
            self._games[game.id] = game
        return game

    def get(self, key: str) -> Game:
        game = self._games.get(key)
        if game is None:
            raise Refusal(404, "no_game", "the server does not hold this game any more")
        game.used = time.monotonic()
        return game
