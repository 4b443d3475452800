"""The PettingZoo AEC environment."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from pettingzoo import AECEnv

from hotdog_env.errors import GAME_OVER, HotDogError, OutOfOrderError
from hotdog_env.rules import MAX_PLAYERS
from hotdog_env.settings import check_action, illegal_action
from hotdog_env.single import Snapshot
from hotdog_env.zoo import METADATA, Observation, ZooTable

# The seats in each set of bits.
_SEATS = [
    tuple(seat for seat in range(MAX_PLAYERS) if bits >> seat & 1) for bits in range(2**MAX_PLAYERS)
]


class HotDogAEC(ZooTable, AECEnv):  # type: ignore[misc]
    """Asks the seats that have a decision in turn, and steps the engine after the last.

    Answers are held apart from everything that can be observed, so no seat learns another's before
    the fists open. The order and bounds checks are built in, as wrappers would cost more than the
    game does.
    """

    metadata: ClassVar[dict[str, Any]] = {**METADATA, "is_parallelizable": False}
    agent_selection: str
    _cumulative_rewards: dict[str, float]

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        self._game.reset(seed, options)
        self._begin()

    def restore(self, saved: Snapshot, seed: int | None = None) -> None:
        """Go back to a snapshot. With a seed, the dice and coins to come are new."""
        self._game.restore(saved, seed)
        self._begin()

    def observe(self, agent: str) -> Observation:
        self._game.require_started()
        return self._observation(self._seat_of(agent))

    def last(
        self, observe: bool = True
    ) -> tuple[Observation | None, float, bool, bool, dict[str, Any]]:
        if not self.agents:
            self._refuse()
        agent = self.agent_selection
        return (
            self._observation(self._seats[agent]) if observe else None,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent].copy(),
        )

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:
        self._game.require_started()
        return self._turns(max_iter)

    def step(self, action: Any) -> None:
        if not self.agents:
            self._refuse()
        if self._over:
            if action is not None:
                raise HotDogError("the game is over: a finished agent's only action is None")
            self._was_dead_step(action)
            return
        agent = self.agent_selection
        seat, action = self._seats[agent], check_action(action)
        if self._strict and not self._game.masks[seat, action]:
            raise illegal_action(agent, action, self._game.masks[seat])
        self._answers[seat] = action
        self._cumulative_rewards[agent] = 0.0
        self._turn += 1
        if self._turn < len(self._asked):
            self.rewards = self._no_rewards.copy()
            self.agent_selection = self.possible_agents[self._asked[self._turn]]
        else:
            self._open_fists()

    def _turns(self, limit: int) -> Iterator[str]:
        while self.agents and limit > 0:
            limit -= 1
            yield self.agent_selection

    def _refuse(self) -> None:
        self._game.require_started()
        raise OutOfOrderError(GAME_OVER)

    def _begin(self) -> None:
        self.agents = self.possible_agents.copy()
        self._no_rewards = dict.fromkeys(self.agents, 0.0)
        self.rewards = self._no_rewards.copy()
        self._cumulative_rewards = self._no_rewards.copy()
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self._replaced = [False] * self.num_players
        self._write_infos()
        self._next_cycle()

    def _open_fists(self) -> None:
        game = self._game
        game.actions[:] = self._answers
        game.step()
        rewards, replaced = game.rewards.tolist(), game.replaced.tolist()
        self.rewards = self._no_rewards.copy()
        if any(rewards):
            self.rewards.update(zip(self.agents, rewards, strict=True))
            self._accumulate_rewards()
        if self._flat or replaced != self._replaced or True in replaced:
            # A flag stands until its seat has answered again, so that the seat gets to see it.
            for seat in self._asked:
                self._replaced[seat] = replaced[seat]
            self._write_infos()
        self._next_cycle()

    def _write_infos(self) -> None:
        self.infos = {a: self._info(seat, self._replaced[seat]) for a, seat in self._seats.items()}

    def _next_cycle(self) -> None:
        self._answers, self._turn, self._over = [0] * self.num_players, 0, False
        if self._game.summary > 0 and self.max_cycles is None:
            self._asked = _SEATS[self._game.summary]
        else:
            # `max_cycles` counts PettingZoo's cycles, in which every agent acts, if only to pass.
            self._asked = _SEATS[2**self.num_players - 1]
            terminated, truncated = self._ending()
            self._over = terminated or truncated
            self.terminations = dict.fromkeys(self.agents, terminated)
            self.truncations = dict.fromkeys(self.agents, truncated)
        self.agent_selection = self.possible_agents[self._asked[0]]
        if self.render_mode == "human":
            self.render()
