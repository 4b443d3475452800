"""`Mixture`: an agent that is one of several, drawn anew for each round.

It needs no random numbers of its own. Drawing a member and then a move from it is the same, to
every observer, as drawing each move from the members' mean, if each member is weighted by how
likely it was to make the moves of this round so far (Kuhn's theorem). So it remembers those
weights, and a seed's games stay the same at any batch size.
"""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from hotdog_agents.policies.identity import digest, identity_of
from hotdog_agents.policies.loading import load_agent
from hotdog_agents.policies.text.policy import TextPolicy, Usage
from hotdog_env.engine.state import PICKING
from hotdog_env.game.actions import DRAW, REFILL
from hotdog_env.game.rules import MAX_PLAYERS, Rules, RulesLike, check_players
from hotdog_env.observation.layout import Layout
from hotdog_env.observation.reader import ObservationReader
from hotdog_env.rollout.policy import AgentLike, has_memory, name_of
from hotdog_env.support.common import Array
from hotdog_env.support.errors import HotDogError, brief, real_number

WEIGHTS_TOLERANCE = 1e-6  # room for weights that come from a solver, or are float32
MAX_NAMED_MEMBERS = 3


class Mixture:
    """Several agents as one, which draws a member for each round's coins and for each die pick.

    It is an agent with memory, and plays wherever one does. Each seat draws for itself. With hidden
    coins and no refill, `exploit` and `win_chances` take it exactly.

    Example:
        >>> mixed = Mixture(["threshold:4", "threshold:14"], rules="poker-hand")
        >>> round(exploit(mixed, "poker-hand").exploitability, 4)
        0.1504

    Args:
        agents: The members: policies, or anything else that `load_agent` takes.
        weights: The chance of each. They must add up to 1. By default they are equal.
        rules: The game that it will play: a `Rules`, a preset's name, or a rules file.
        num_players: The number of seats.

    Attributes:
        members: The loaded agents.
        weights: (members,) float64.
        name: What results call it.

    Raises:
        HotDogError: If there is no member, one cannot be loaded, or the weights are not one number
            from 0 to 1 for each member, adding up to 1.
    """

    def __init__(
        self,
        agents: Sequence[AgentLike],
        weights: Sequence[float] | Array | None = None,
        rules: RulesLike = "standard",
        num_players: int = 2,
    ) -> None:
        if not isinstance(agents, list | tuple) or not agents:
            raise HotDogError(f"a mixture takes a list of one or more agents, not {brief(agents)}")
        self.weights = _checked_weights(weights, len(agents))
        self.layout = Layout(Rules.load(rules), check_players(num_players))
        self.members = [load_agent(agent, self.layout.rules, num_players) for agent in agents]
        few = len(agents) <= MAX_NAMED_MEMBERS
        self.name = f"mixture of {', '.join(map(name_of, agents)) if few else len(agents)}"
        self._reader = ObservationReader(self.layout, self.name)
        # By [table, seat, action, member]: the members' weights, should the seat take that action.
        self._after = np.zeros((0, MAX_PLAYERS, REFILL + 1, len(agents)))

    def identity(self) -> str | None:
        """A hash of the weights and the members, if each of them has an identity."""
        members = [identity_of(member) for member in self.members]
        return None if None in members else digest(self.weights, members)

    def probabilities_at(
        self, observations: Array, masks: Array, *, tables: Array, seats: Array, starts: Array
    ) -> Array:
        """Say how likely each action is. The arguments are those of `MemoryPolicy`."""
        observations, masks = self._reader.check(observations, masks)
        if (missing := int(np.max(tables, initial=0)) + 1 - len(self._after)) > 0:
            self._after = np.pad(self._after, [(0, missing), (0, 0), (0, 0), (0, 0)])
        weights = self._weights_now(observations, tables, seats, starts)

        shares = np.zeros((*masks.shape, len(self.members)))  # by [row, action, member]
        for index, member in enumerate(self.members):
            if has_memory(member):
                shares[..., index] = member.probabilities_at(
                    observations.copy(), masks.copy(), tables=tables, seats=seats, starts=starts
                )
            elif (rows := weights[:, index] > 0).any():
                shares[rows, :, index] = member.probabilities(observations[rows], masks[rows])
        shares *= weights[:, None, :]
        self._after[tables, seats] = shares[:, : REFILL + 1]
        probabilities: Array = shares.sum(axis=2)
        return probabilities

    def observe_at(
        self, observations: Array, *, tables: Array, seats: Array, starts: Array
    ) -> None:
        """Show a step without a decision to the members that watch those."""
        for member in self.members:
            if hasattr(member, "observe_at"):
                member.observe_at(observations.copy(), tables=tables, seats=seats, starts=starts)

    def _weights_now(
        self, observations: Array, tables: Array, seats: Array, starts: Array
    ) -> Array:
        """(n, members): how likely each member is to be the one that plays this round."""
        seen = self._reader.read(observations)
        own = seen["players"][:, 0]
        one_coin = own["hand"].sum(axis=1) == 1
        points_on_table = own["hand"] @ self.layout.games["value"][0].astype(np.int64)
        refilled = one_coin & (own["points"] > points_on_table)
        weights = self._after[tables, seats, np.where(refilled, REFILL, DRAW)]
        anew = starts | (seen["phase"] == PICKING) | (one_coin & ~refilled) | ~weights.any(axis=1)
        weights[anew] = self.weights
        normalised: Array = weights / weights.sum(axis=1, keepdims=True)
        return normalised


def _checked_weights(weights: Sequence[float] | Array | None, count: int) -> Array:
    if weights is None:
        return np.full(count, 1 / count)
    if not isinstance(weights, list | tuple | np.ndarray) or np.shape(weights) != (count,):
        raise HotDogError(
            f"a mixture of {count} agents takes {count} weights, not {brief(weights)}"
        )
    checked = [real_number("each weight", weight, 0, 1 + WEIGHTS_TOLERANCE) for weight in weights]
    total = math.fsum(checked)
    if abs(total - 1) > WEIGHTS_TOLERANCE:
        raise HotDogError(f"a mixture's weights must add up to 1, not {total:.7g}")
    return np.array([weight / total for weight in checked])


def text_policies(agents: Iterable[object]) -> list[TextPolicy]:
    """The different ones among these agents, and among the members of any mixture."""
    found: list[TextPolicy] = []
    for agent in agents:
        if isinstance(agent, Mixture):
            found += text_policies(agent.members)
        elif isinstance(agent, TextPolicy):
            found.append(agent)
    return list(dict.fromkeys(found))


def checked_usage(agents: Iterable[object]) -> tuple[Usage, ...]:
    """What each language model among these agents has been asked, as it stands now.

    Raises:
        HotDogError: Too many of one's replies were unreadable for a figure to be its own.
    """
    return tuple(policy.checked_usage() for policy in text_policies(agents))
