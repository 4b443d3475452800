"""The environments in words, for training language models: all the seats, or one."""

import string
from typing import Any, ClassVar

import gymnasium

from hotdog_env.adapters.aec import HotDogAEC
from hotdog_env.adapters.gym import HotDogEnv
from hotdog_env.game.rules import RulesLike
from hotdog_env.render.prompts import default_move, prompt, question_text, read_move, rules_text
from hotdog_env.render.text import YOU, sentence
from hotdog_env.support.common import Array
from hotdog_env.support.errors import HotDogError, brief

MAX_CHARACTERS = 1_000_000  # of an observation; a few hundred are usual
MAX_SAMPLED_CHARACTERS = 10_000  # of the action space. A longer reply is read all the same.


class TextEnv(HotDogAEC):
    """The AEC environment, with strings for observations and actions.

    A seat's text is the question that `TextPolicy` asks. An action is a reply, which `read_move`
    reads. An unreadable one counts as the default move, and `info["replaced"]` is then 1.
    `info["events"]` tells what has happened in the seat's view since it last acted.

    Args:
        num_players: 2 to 4.
        rules: A preset, the path of a rules file, or a `Rules`.
        render_mode: As for `hotdog_v1.env`.
        shaping: As for `hotdog_v1.env`.

    Attributes:
        instructions: The rules in force and how to answer, for a system message.
    """

    metadata: ClassVar[dict[str, Any]] = {**HotDogAEC.metadata, "name": "hotdog_text_v1"}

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
        mask = self._game.masks[seat] * (not self._over)
        return question_text(self._game.observations[seat], mask, self.rules, self.num_players)

    def _info(self, seat: int, replaced: bool) -> dict[str, Any]:
        return {"replaced": int(self._unreadable[seat]), "events": "\n".join(self._news[seat])}


class OneSeatTextEnv(gymnasium.Env[str, str]):
    """`HotDogText-v1`: one seat in words, against any opponents.

    An observation is the question that `TextPolicy` asks, and `info["prompt"]` has it as chat
    messages. An action is a reply, which `read_move` reads. An unreadable one counts as the default
    move, and `info["replaced"]` is then 1.

    Args:
        **arguments: `opponents`, `rules`, `num_players`, `seat`, `shaping` and `render_mode`, as
            `HotDog-v1` takes them.

    Attributes:
        instructions: The rules in force and how to answer, for a system message.
    """

    metadata = HotDogEnv.metadata

    def __init__(self, **arguments: Any) -> None:
        self._env = HotDogEnv(**arguments, flat=True)
        self._game = self._env.rules, self._env.num_players
        self.render_mode = self._env.render_mode
        self.instructions = rules_text(*self._game)
        self.observation_space = _text_space(MAX_CHARACTERS)
        self.action_space = _text_space(MAX_SAMPLED_CHARACTERS)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        """Start a game. `seed` and `options` are those of `HotDog-v1`."""
        observation, info = self._env.reset(seed=seed, options=options)
        super().reset(seed=seed)
        return self._in_words(observation, info, is_over=False)

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        """Play the move that a reply declares, and on until the next decision or the end."""
        mask = self._env.action_masks()
        move = read_move(action, mask)
        observation, reward, terminated, truncated, info = self._env.step(
            default_move(mask) if move is None else move
        )
        info["replaced"] = int(move is None)
        text, info = self._in_words(observation, info, terminated or truncated)
        return text, reward, terminated, truncated, info

    def render(self) -> Any:
        """The learner's view, in the `render_mode`."""
        return self._env.render()

    def close(self) -> None:
        """Close the window, if there is one."""
        self._env.close()

    def _in_words(
        self, observation: Array, info: dict[str, Any], is_over: bool
    ) -> tuple[str, dict[str, Any]]:
        text = question_text(observation, info["action_mask"] * (not is_over), *self._game)
        return text, info | {"prompt": prompt(self.instructions, text)}


def _text_space(longest: int) -> gymnasium.Space[Any]:
    return gymnasium.spaces.Text(longest, min_length=0, charset=string.printable)
