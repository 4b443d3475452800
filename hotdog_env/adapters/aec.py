"""The PettingZoo AEC environment."""

from collections.abc import Iterator
from typing import Any, ClassVar

from pettingzoo import AECEnv

from hotdog_env.adapters.pettingzoo_base import METADATA, Observation, PettingZooBase
from hotdog_env.game.actions import STOP, check_action, illegal_action
from hotdog_env.game.rules import MAX_PLAYERS
from hotdog_env.support.errors import GAME_OVER, HotDogError, OutOfOrderError

# The seats that each `SingleTable.summary` stands for.
_SEATS_IN_BITS = [
    tuple(seat for seat in range(MAX_PLAYERS) if bits >> seat & 1) for bits in range(2**MAX_PLAYERS)
]


class HotDogAEC(PettingZooBase[None], AECEnv):  # type: ignore[misc]
    """Asks the seats that have a decision in turn, and steps the engine after the last.

    Answers are held apart from everything that can be observed, so no seat learns another's before
    the fists open. The order and bounds checks are built in, as wrappers would cost more than the
    game does.
    """

    metadata: ClassVar[dict[str, Any]] = {**METADATA, "is_parallelizable": False}
    agent_selection: str
    _cumulative_rewards: dict[str, float]
    _asked: tuple[int, ...]  # the seats that act in this cycle
    _turn: int  # how many of them have answered
    _answers: bytearray  # by seat
    _replaced: list[bool]  # by seat: whether its last action was illegal
    _over: bool

    def observe(self, agent: str) -> Observation:
        """Show what one agent sees now.

        Args:
            agent: Its name, such as `"player_0"`.

        Returns:
            An observation in `observation_space(agent)`, which is the caller's own.
        """
        self._game.require_started()
        return self._observation(self._seat_of(agent))

    def last(
        self, observe: bool = True
    ) -> tuple[Observation | None, float, bool, bool, dict[str, Any]]:
        """Show what the agent whose turn it is needs to know.

        Args:
            observe: Whether to make the observation.

        Returns:
            Its observation, its reward since it last acted, terminated, truncated, and its info.
        """
        if not self.agents:
            self._refuse_without_game()
        agent = self.agent_selection
        return (
            self._observation(self._seats[agent]) if observe else None,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent].copy(),
        )

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:
        """Go through the turns of a game.

        Args:
            max_iter: The most turns to give.

        Returns:
            The name of each agent whose turn it is, until all have seen the end.
        """
        self._game.require_started()
        return self._turns(max_iter)

    def step(self, action: Any) -> None:
        """Take the action of the agent whose turn it is. The fists open after the last to answer.

        Args:
            action: An `Action` or its number; None once the agent is terminated or truncated.

        Raises:
            HotDogError: If it is no action, or is masked under `on_illegal="raise"`, or no game is
                running. The game is then unchanged.
        """
        if not self.agents:
            self._refuse_without_game()
        if self._over:
            if action is not None:
                raise HotDogError("the game is over: a finished agent's only action is None")
            self._was_dead_step(action)  # what PettingZoo asks of every AEC environment
            return
        agent = self.agent_selection
        seat = self._seats[agent]
        action = check_action(action)
        if self._strict and not self._game.masks[seat, action]:
            raise illegal_action(agent, action, self._game.masks[seat])
        self._answers[seat] = action
        self._cumulative_rewards[agent] = 0.0
        self._turn += 1
        self.rewards = self._no_rewards.copy()
        if self._turn < len(self._asked):
            self.agent_selection = self.possible_agents[self._asked[self._turn]]
            return
        game = self._game
        game.step(self._answers)
        if not game.quiet or self._flat or True in self._replaced:
            self._report_step()
        self._next_cycle()

    def _seat_at_screen(self) -> int | None:
        return self._seats[self.agent_selection] if self.agents else None

    def _turns(self, limit: int) -> Iterator[str]:
        while self.agents and limit > 0:
            limit -= 1
            yield self.agent_selection

    def _refuse_without_game(self) -> None:
        self._game.require_started()
        raise OutOfOrderError(GAME_OVER)

    def _take_up(self) -> None:
        self.agents = self.possible_agents.copy()
        self._no_rewards = dict.fromkeys(self.agents, 0.0)
        self.rewards = self._no_rewards.copy()
        self._cumulative_rewards = self._no_rewards.copy()
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self._replaced = [False] * self.num_players
        self._passes = bytearray([STOP] * self.num_players)
        self._write_infos()
        self._next_cycle()

    def _report_step(self) -> None:
        """Write the rewards and the infos, which most steps leave as they were."""
        rewards = self._game.rewards.tolist()
        if any(rewards):
            self.rewards.update(zip(self.agents, rewards, strict=True))
            self._accumulate_rewards()
        replaced = self._game.replaced.tolist()
        # A flag stands until its seat has answered again, so that the seat gets to see it.
        for seat in self._asked:
            self._replaced[seat] = replaced[seat]
        self._write_infos()

    def _write_infos(self) -> None:
        self.infos = {
            agent: self._info(seat, self._replaced[seat]) for agent, seat in self._seats.items()
        }

    def _next_cycle(self) -> None:
        self._answers = self._passes.copy()
        self._turn = 0
        self._over = False
        if self._game.summary > 0 and self.max_cycles is None:
            self._asked = _SEATS_IN_BITS[self._game.summary]
        else:
            # `max_cycles` counts PettingZoo's cycles, in which every agent acts, if only to pass.
            self._asked = _SEATS_IN_BITS[2**self.num_players - 1]
            terminated, truncated = self._ending()
            self._over = terminated or truncated
            self.terminations = dict.fromkeys(self.agents, terminated)
            self.truncations = dict.fromkeys(self.agents, truncated)
        self.agent_selection = self.possible_agents[self._asked[0]]
        if self.render_mode == "human":
            self.render()
