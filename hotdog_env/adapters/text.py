"""The PettingZoo AEC environment in words, for training language models."""

import string
from typing import Any, ClassVar

import gymnasium

from hotdog_env.adapters.aec import HotDogAECV1
from hotdog_env.game.rules import RulesLike
from hotdog_env.render.describing import describe
from hotdog_env.render.prompts import default_move, moves_text, read_move, rules_text
from hotdog_env.render.text import YOU, sentence
from hotdog_env.support.errors import HotDogError, brief

MAX_CHARACTERS = 1_000_000  # of an observation; a few hundred are usual
MAX_SAMPLED_CHARACTERS = 10_000  # of the action space. A longer reply is read all the same.


class TextEnv(HotDogAECV1):
    """The AEC environment, with strings for observations and actions.

    A seat's text tells all that has happened in its view since it last acted, then the position as
    `describe` gives it, and then the legal moves. An action is a reply, read as `TextPolicy` reads
    one. One that names no legal move counts as the default move, and `info["replaced"]` is then 1.

    Args:
        num_players: 2 to 4.
        rules: A preset, the path of a rules file, or a `Rules`.
        render_mode: As for `hotdog_v1.env`.
        shaping: As for `hotdog_v1.env`.

    Attributes:
        instructions: The rules in force and how to answer, for a system message.
    """

    metadata: ClassVar[dict[str, Any]] = {**HotDogAECV1.metadata, "name": "hotdog_text_v1"}

    def __init__(
        self,
        num_players: int = 2,
        rules: RulesLike = "standard",
        render_mode: str | None = None,
        shaping: float = 0.0,
    ) -> None:
        super().__init__(num_players, rules, render_mode, shaping=shaping)
        self.instructions = rules_text(self.rules, self.num_players)
        self.observation_spaces = {agent: _text_space(MAX_CHARACTERS) for agent in self._seats}
        self.action_spaces = {agent: _text_space(MAX_SAMPLED_CHARACTERS) for agent in self._seats}

    def step(self, action: Any) -> None:
        """Take the reply of the agent whose turn it is; or None, once its game is over."""
        if not self.agents or self._over:
            super().step(action)
            return
        if not isinstance(action, str):
            raise HotDogError(f"an action here is a text, such as 'draw', not {brief(action)}")
        seat = self._seats[self.agent_selection]
        mask = self._game.masks[seat]
        move = read_move(action, mask)
        self._news[seat] = []
        self._unreadable[seat] = move is None
        super().step(default_move(mask) if move is None else move)
        self._write_infos()

    def _take_up(self) -> None:
        self._news: list[list[str]] = [[] for _ in self._seats]
        self._unreadable = [False] * self.num_players
        super()._take_up()

    def _next_cycle(self) -> None:
        self._tell()
        super()._next_cycle()

    def _tell(self) -> None:
        """Add the latest events to what each seat has yet to read, under `describe`'s names."""
        seats = self.num_players
        rivals = ["The rival"] if seats == 2 else [f"Rival {each}" for each in range(1, seats)]
        for seat, news in enumerate(self._news):
            names = [[YOU, *rivals][(each - seat) % seats] for each in range(seats)]
            news += [sentence(event, names) for event in self.table(seat).events]

    def _observation(self, seat: int) -> Any:
        position = describe(self._game.observations[seat], self.rules, self.num_players)
        moves = [] if self._over else [moves_text(self._game.masks[seat])]
        return "\n".join([*self._news[seat], position, *moves])

    def _info(self, seat: int, replaced: bool) -> dict[str, Any]:
        return {"replaced": int(self._unreadable[seat])}


def _text_space(longest: int) -> gymnasium.Space[Any]:
    return gymnasium.spaces.Text(longest, min_length=0, charset=string.printable)
