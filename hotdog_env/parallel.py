"""The PettingZoo Parallel environment."""

from collections.abc import Mapping
from typing import Any, ClassVar

from pettingzoo import ParallelEnv

from hotdog_env.errors import GAME_OVER, HotDogError, OutOfOrderError, brief
from hotdog_env.settings import check_action, illegal_action
from hotdog_env.single import Snapshot
from hotdog_env.zoo import METADATA, Observation, ZooTable

Observations = dict[str, Observation]
Infos = dict[str, dict[str, Any]]


class HotDogParallel(ZooTable, ParallelEnv):  # type: ignore[misc]
    """One step is one opening of fists, or one die pick. Idle seats stay in every dict."""

    metadata: ClassVar[dict[str, Any]] = dict(METADATA)

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        self._game.reset(seed, options)
        return self._show()

    def restore(self, saved: Snapshot, seed: int | None = None) -> tuple[Observations, Infos]:
        """Go back to a snapshot. With a seed, the dice and coins to come are new."""
        self._game.restore(saved, seed)
        return self._show()

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Play an action for each seat. A seat with nothing to decide may be left out."""
        game = self._game
        game.require_started()
        if not self.agents:
            raise OutOfOrderError(GAME_OVER)
        game.actions[:] = self._checked(actions)
        game.step()
        observations, infos = self._show()
        terminated, truncated = self._ending()
        return (
            observations,
            dict(zip(self._seats, game.rewards.tolist(), strict=True)),
            dict.fromkeys(self._seats, terminated),
            dict.fromkeys(self._seats, truncated),
            infos,
        )

    def _checked(self, actions: Mapping[str, Any]) -> list[int]:
        if not isinstance(actions, Mapping):
            raise HotDogError(f"actions must be a dict by agent, not {brief(actions)}")
        answers = [0] * self.num_players
        for agent, action in actions.items():
            seat = self._seat_of(agent)
            answers[seat] = check_action(action)
            if self._strict and not self._game.masks[seat, answers[seat]]:
                raise illegal_action(agent, answers[seat], self._game.masks[seat])
        for agent, seat in self._seats.items():
            if agent not in actions and self._game.summary >> seat & 1:
                raise HotDogError(f"{agent} has a decision to make, but was given no action")
        return answers

    def _show(self) -> tuple[Observations, Infos]:
        self.agents = [] if any(self._ending()) else self.possible_agents.copy()
        if self.render_mode == "human":
            self.render()
        replaced = self._game.replaced.tolist()
        return (
            {agent: self._observation(seat) for agent, seat in self._seats.items()},
            {agent: self._info(seat, replaced[seat]) for agent, seat in self._seats.items()},
        )
