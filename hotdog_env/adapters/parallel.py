"""The PettingZoo Parallel environment."""

from collections.abc import Mapping
from typing import Any, ClassVar

from pettingzoo import ParallelEnv

from hotdog_env.adapters.pettingzoo_base import METADATA, Observation, PettingZooBase
from hotdog_env.game.actions import STOP, check_action, illegal_action
from hotdog_env.support.errors import GAME_OVER, HotDogError, OutOfOrderError, brief

Observations = dict[str, Observation]
Infos = dict[str, dict[str, Any]]


class HotDogParallel(PettingZooBase[tuple[Observations, Infos]], ParallelEnv):  # type: ignore[misc]
    """One step is one opening of fists, or one die pick. Idle seats stay in every dict."""

    metadata: ClassVar[dict[str, Any]] = dict(METADATA)

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Play one opening of fists, or one die pick.

        Args:
            actions: An `Action` or its number, by agent. One with nothing to decide may be left
                out.

        Returns:
            The observations, rewards, terminations, truncations and infos, each by agent.

        Raises:
            HotDogError: If an action is missing, is no action, or is masked under
                `on_illegal="raise"`, or no game is running. The game is then unchanged.
        """
        game = self._game
        game.require_started()
        if not self.agents:
            raise OutOfOrderError(GAME_OVER)
        game.step(self._checked(actions))
        observations, infos = self._take_up()
        terminated, truncated = self._ending()
        return (
            observations,
            dict(zip(self._seats, game.rewards.tolist(), strict=True)),
            dict.fromkeys(self._seats, terminated),
            dict.fromkeys(self._seats, truncated),
            infos,
        )

    def _checked(self, actions: Mapping[str, Any]) -> bytearray:
        if not isinstance(actions, Mapping):
            raise HotDogError(f"actions must be a dict by agent, not {brief(actions)}")
        answers = bytearray([STOP] * self.num_players)
        for agent, action in actions.items():
            seat = self._seat_of(agent)
            answers[seat] = check_action(action)
            if self._strict and not self._game.masks[seat, answers[seat]]:
                raise illegal_action(agent, answers[seat], self._game.masks[seat])
        for agent, seat in self._seats.items():
            is_asked = self._game.summary >> seat & 1
            if is_asked and agent not in actions:
                raise HotDogError(f"{agent} has a decision to make, but was given no action")
        return answers

    def _take_up(self) -> tuple[Observations, Infos]:
        self.agents = [] if any(self._ending()) else self.possible_agents.copy()
        if self.render_mode == "human":
            self.render()
        replaced = self._game.replaced.tolist()
        return (
            {agent: self._observation(seat) for agent, seat in self._seats.items()},
            {agent: self._info(seat, replaced[seat]) for agent, seat in self._seats.items()},
        )
