"""`GameRecord`: one recorded game, played again through the rules with no random generator."""

import contextlib
import dataclasses
import json
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np

from hotdog_env.engine.narrator import Narrator
from hotdog_env.engine.referee import Referee
from hotdog_env.engine.state import TRUNCATED, WON
from hotdog_env.game.actions import NUM_ACTIONS, STOP, TAKE_DIE_0
from hotdog_env.game.rules import Rules
from hotdog_env.game.start import check_start, tidied
from hotdog_env.game.views import Table
from hotdog_env.observation.layout import Layout
from hotdog_env.observation.writer import observe_table
from hotdog_env.support.common import Array
from hotdog_env.support.errors import HotDogError, one_of, whole_number

FORMAT = "casino-hotdog-record"
FORMAT_VERSION = 1
ENDINGS = ("won", "truncated", "unfinished")


def ending_of(phase: int) -> str:
    """A game's `ending`, from the phase that its table is left in."""
    return {WON: "won", TRUNCATED: "truncated"}.get(phase, "unfinished")


# Is given the referee, and each seat's action, just before they are played.
OnDecision = Callable[[Referee, list[int]], None]
SomeReferee = TypeVar("SomeReferee", bound=Referee)


@dataclasses.dataclass(frozen=True)
class GameRecord:
    """One recorded game, from `read_records`. It is checked when it is played again.

    Attributes:
        rules: The rules that it was played under.
        seats: The name of the agent in each seat.
        winner: The seat that won, or None if the game was truncated or left unfinished.
        deal: The number of its dice and coins, which `bench` plays once in each order of the
            seats. Split a data set by it. None if a person played, or the record does not say.
    """

    rules: Rules
    seats: tuple[str, ...]
    winner: int | None
    _fields: dict[str, Any] = dataclasses.field(repr=False)
    _where: str = dataclasses.field(repr=False, compare=False)
    deal: int | None = None

    @property
    def length(self) -> int:
        """At least the number of its steps, known without playing it."""
        with blaming(self._where):
            return sum(max(map(len, each["draws"])) + 1 for each in self._fields["rounds"])

    @property
    def rounds(self) -> int:
        """The number of rounds that were begun."""
        with blaming(self._where):
            return len(self._fields["rounds"])

    @property
    def ending(self) -> str:
        """`"won"`, `"truncated"` at the limit on rounds, or `"unfinished"`."""
        with blaming(self._where):
            return one_of("ending", self._fields["ending"], ENDINGS)

    def tables(self) -> list[Table]:
        """Play the game again, for a spectator.

        Returns:
            The table after each opening of fists and each die pick, with its events.

        Raises:
            HotDogError: If the game could not have happened under its rules.
        """
        narrator = self._replay(Narrator)
        narrator.break_off()
        return narrator.frames

    def arrays(self) -> dict[str, Array]:
        """Play the game again, for a learner.

        Returns:
            `observations` (steps, seats, features) float32, `masks` (steps, seats, 5) int8, and
            `actions` (steps, seats) int64. A seat with nothing to decide passes with `STOP`.

        Raises:
            HotDogError: If the game could not have happened under its rules.
        """
        layout = Layout(self.rules, len(self.seats))
        observations, masks, actions = [], [], []

        def keep(referee: Referee, chosen: list[int]) -> None:
            seen, legal = observe_table(layout, referee.tables)
            observations.append(seen)
            masks.append(legal)
            actions.append(chosen)

        self._replay(Referee, keep)
        shape = (len(actions), layout.num_players)
        return {
            "observations": np.array(observations, np.float32).reshape(*shape, layout.width),
            "masks": np.array(masks, np.int8).reshape(*shape, NUM_ACTIONS),
            "actions": np.array(actions, np.int64).reshape(shape),
        }

    def _replay(
        self, kind: type[SomeReferee], on_decision: OnDecision = lambda *_: None
    ) -> SomeReferee:
        fields = self._fields
        num_players = len(self.seats)
        with blaming(self._where):
            roller = whole_number("first_roller", fields["first_roller"], 0, num_players - 1)
            start = check_start({"positions": fields["positions"]}, self.rules, num_players)
            referee = kind.of_new_game(self.rules, roller, start.positions)
            for played in fields["rounds"]:
                _replay_round(referee, played, on_decision)
            ending = ending_of(referee.phase)
            if ending != fields["ending"] or referee.view().winner != self.winner:
                raise HotDogError("its ending is not the one that its rounds lead to")
        return referee


def check_game(game: GameRecord) -> None:
    """Raise a `HotDogError` if it could not have happened. This is quicker than telling it."""
    game._replay(Referee)
    if not game.rounds:
        raise HotDogError("nothing happened in that game")


def last_observations(game: GameRecord) -> tuple[Array, Array]:
    """The (seats, features) observations and (seats, 5) masks where a record breaks off."""
    referee = game._replay(Referee)
    return observe_table(Layout(game.rules, len(game.seats)), referee.tables)


def _replay_round(referee: Referee, played: dict[str, Any], on_decision: OnDecision) -> None:
    referee.roll(tidied(played["dice"]))
    draws = [tidied(each) for each in played["draws"]]
    referee.play_draws(draws, lambda actions: on_decision(referee, actions))
    if played.get("die") is not None:
        pick = TAKE_DIE_0 + whole_number("die", played["die"], 0, 1)
        first = referee.tables["first"][0]
        actions = [pick if seat == first else STOP for seat in range(len(draws))]
        on_decision(referee, actions)
        referee.answer(actions)


@contextlib.contextmanager
def blaming(where: str) -> Iterator[None]:
    """Turn whatever a malformed line raises into a `HotDogError` that says where it is."""
    try:
        yield
    except KeyError as error:
        raise HotDogError(f"{where} lacks {error}") from None
    except json.JSONDecodeError as error:
        raise HotDogError(
            f"{where} is not a line of JSON: it is cut off or damaged at character {error.colno}"
        ) from None
    except HotDogError as error:
        raise type(error)(f"{where}: {error}") from None
    except (TypeError, ValueError, AttributeError, RecursionError):
        raise HotDogError(f"{where} is not laid out as a game record is") from None
