"""Reading a record, and playing its games again through the rules, with no random generator."""

import contextlib
import dataclasses
import io
import json
from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np

from hotdog_agents.records import FORMAT, FORMAT_VERSION
from hotdog_env.engine import state
from hotdog_env.engine.state import DRAW, NUM_ACTIONS, REFILL, STOP, TAKE_DIE_0, Array
from hotdog_env.errors import HotDogError, brief, whole_number
from hotdog_env.files import StrPath, encoding_of
from hotdog_env.rules import Rules, check_players, from_dict
from hotdog_env.settings import Settings
from hotdog_env.story import Story
from hotdog_env.table import Table

MAX_LINE = 64 * 2**20  # characters; the longest game that the rules allow is shorter
_ENDINGS = {state.WON: "won", state.TRUNCATED: "truncated"}
Step = tuple[Array, Array, list[int]]


@dataclasses.dataclass(frozen=True)
class GameRecord:
    """One recorded game. It is checked against the rules when it is played again."""

    rules: Rules
    seats: tuple[str, ...]  # the agents' names
    winner: int | None
    _fields: dict[str, Any] = dataclasses.field(repr=False)
    _where: str = dataclasses.field(repr=False, compare=False)

    @property
    def length(self) -> int:
        """At least the number of its steps, known without playing it."""
        with _blaming(self._where):
            return sum(max(map(len, each["draws"])) + 1 for each in self._fields["rounds"])

    def tables(self) -> list[Table]:
        """The table after each opening of fists and each die pick, with its events."""
        return self._replay(None).frames

    def arrays(self) -> dict[str, Array]:
        """`observations`, `masks` and `actions`, indexed (step, seat, ...) as `BatchEnv`'s are."""
        steps: list[Step] = []
        settings = self._replay(steps).settings
        shape = len(steps), settings.players
        observations, masks, actions = ([step[part] for step in steps] for part in range(3))
        return {
            "observations": np.array(observations, np.float32).reshape(*shape, settings.width),
            "masks": np.array(masks, np.int8).reshape(*shape, NUM_ACTIONS),
            "actions": np.array(actions, np.int64).reshape(shape),
        }

    def _replay(self, steps: list[Step] | None) -> Story:
        fields = self._fields
        with _blaming(self._where):
            roller = whole_number("first_roller", fields["first_roller"], 0)
            story = Story.stated(Settings(len(self.seats), self.rules), roller, fields["positions"])
            for played in fields["rounds"]:
                _replay_round(story, played, steps)
            ending = _ENDINGS.get(story.phase, "unfinished"), story.view().winner
            if ending != (fields["ending"], self.winner):
                raise HotDogError("its ending is not the one that its rounds lead to")
        return story


def _replay_round(story: Story, played: dict[str, Any], steps: list[Step] | None) -> None:
    def answer(actions: list[int]) -> None:
        if steps is not None:
            steps.append((*story.show(), actions))
        story.answer(actions)

    story.roll([_word(face) for face in played["dice"]])
    draws = [deque(map(_word, seat)) for seat in played["draws"]]
    if len(draws) != story.settings.players:
        raise HotDogError(f"a round has the draws of {len(draws)} seats")
    while any(draws):
        if story.phase != state.OPENING:
            actions = [_action(seat) for seat in draws]
            answer(actions)
        story.open([seat.popleft() if seat else None for seat in draws])
    if played.get("die") is not None:
        die, first = whole_number("die", played["die"], 0, 1), story.view().first
        answer([TAKE_DIE_0 + die if seat == first else STOP for seat in range(len(draws))])


def _word(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _action(draws: deque[Any]) -> int:
    if draws and draws[0] in ("stop", "refill"):
        return STOP if draws.popleft() == "stop" else REFILL
    return DRAW if draws else STOP


@contextlib.contextmanager
def _blaming(where: str) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise HotDogError(f"{where} lacks {error}") from None
    except json.JSONDecodeError as error:
        raise HotDogError(f"{where} is not a line of JSON: {error.msg}") from None
    except HotDogError as error:
        raise HotDogError(f"{where}: {error}") from None
    except (TypeError, ValueError, AttributeError, RecursionError):
        raise HotDogError(f"{where} is not laid out as a game record is") from None


def _lines(raw: io.BufferedReader, path: StrPath) -> Iterator[tuple[int, str]]:
    try:
        with io.TextIOWrapper(raw, encoding_of(raw.peek(4))) as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
                if len(line) > MAX_LINE:
                    raise HotDogError(f"{path}, line {number}, is longer than the limit of 64 MiB")
                if text := line.strip("\ufeff \t\n"):
                    yield number, text
    except UnicodeError:
        raise HotDogError(f"{path} is not a game record: it is not UTF-8 or UTF-16 text") from None


def read_records(path: StrPath) -> Iterator[GameRecord]:
    """The games of a record file, one at a time. Files that were joined end to end work too."""
    try:
        with open(path, "rb") as raw:
            yield from _games(raw, path)
    except OSError as error:
        raise HotDogError(f"cannot read the record {path}: {error.strerror}") from None


def records_in(data: bytes) -> Iterator[GameRecord]:
    return _games(io.BufferedReader(io.BytesIO(data)), "the file")


def _games(raw: io.BufferedReader, path: StrPath) -> Iterator[GameRecord]:
    game: tuple[Rules, int] | None = None
    for number, line in _lines(raw, path):
        where = f"{path}, line {number}"
        with _blaming(where):
            fields = json.loads(line)
            if game is None or "format" in fields:
                game = _header(fields)
                continue
            names = fields["seats"]
            if not isinstance(names, list) or [type(name) for name in names] != [str] * game[1]:
                raise HotDogError(f"seats must hold {game[1]} names, not {brief(names)}")
            winner = fields["winner"]
            winner = None if winner is None else whole_number("winner", winner, 0, game[1] - 1)
        yield GameRecord(game[0], tuple(names), winner, fields, where)
    if game is None:
        raise HotDogError(f"{path} is empty, so it is not a game record")


def _header(fields: Any) -> tuple[Rules, int]:
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise HotDogError("this is not the header of a Casino Hot Dog record")
    if fields["format_version"] != FORMAT_VERSION:
        raise HotDogError(
            f"the record has the format version {brief(fields['format_version'])}, and this "
            f"release reads version {FORMAT_VERSION}: upgrade casino-hotdog"
        )
    return from_dict(fields["rules"]), check_players(fields["num_players"])
