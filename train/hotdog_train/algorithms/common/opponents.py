"""Who the learner meets: fixed agents, its past selves, and its present self."""

from typing import Any

import numpy as np

from hotdog_agents.policies.networks.network import Network
from hotdog_env import Rules
from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_env.rollout.policy import has_memory, name_of
from hotdog_env.support.common import Array
from hotdog_train.algorithms.settings import LearnerSettings
from hotdog_train.settings import SELF


class OpponentPool:
    """A policy that draws one of its members for each seat at the start of each game.

    Attributes:
        name: What an error calls it.
        learner_share: The share of rival seats that the learner takes itself, and learns from.
        past: The learner's past selves. It must hold one before a game is played.
        present: Its present self, for a learner that cannot take several seats.
        random: Draws the members.
    """

    def __init__(
        self,
        settings: LearnerSettings,
        learner_takes_seats: bool = True,
        rules: Rules | None = None,
    ) -> None:
        """`rules` are those of its tables, if not `settings.rules`."""
        named = [agent for agent in settings.opponents if agent != SELF]
        self.name = " or ".join(map(name_of, settings.opponents))
        self._fixed = [settings.load_agent(agent, rules=rules) for agent in named]
        self._fixed_share = 1 / len(settings.opponents)  # of each
        self_share = 1 - len(named) / len(settings.opponents)
        self._past_share = self_share * settings.pool_share
        latest_share = self_share * (1 - settings.pool_share)
        self.learner_share = latest_share if learner_takes_seats else 0.0
        self._present_share = latest_share - self.learner_share
        self.past: list[Network] = []
        self.present: Network | None = None
        self.random = np.random.default_rng(0)
        self._member_at = np.zeros((settings.tables, settings.num_players), np.int64)
        self._unmet = np.ones_like(self._member_at, np.bool_)  # not yet told of its game's start
        if any(hasattr(member, "observe_at") for member in self._fixed):
            self.observe_at = self._observe_at  # only then is it worth a call at each step

    def probabilities_at(
        self, observations: Array, masks: Array, *, tables: Array, seats: Array, starts: Array
    ) -> Array:
        probabilities = np.empty((len(masks), NUM_ACTIONS))
        for member, rows in self._members_of(tables, seats, starts):
            if has_memory(member):
                who = self._introduce(tables[rows], seats[rows])
                probabilities[rows] = member.probabilities_at(
                    observations[rows], masks[rows], **who
                )
            else:
                probabilities[rows] = member.probabilities(observations[rows], masks[rows])
        return probabilities

    def _observe_at(
        self, observations: Array, *, tables: Array, seats: Array, starts: Array
    ) -> None:
        for member, rows in self._members_of(tables, seats, starts):
            if hasattr(member, "observe_at"):
                member.observe_at(observations[rows], **self._introduce(tables[rows], seats[rows]))

    def _members_of(self, tables: Array, seats: Array, starts: Array) -> list[tuple[Any, Array]]:
        """Each member that holds some of these seats, with their rows. New games draw theirs."""
        members = [*self._fixed, self.present, *self.past]
        if starts.any():
            fixed = [self._fixed_share] * len(self._fixed)
            past = [self._past_share / len(self.past)] * len(self.past)
            shares = np.array([*fixed, self._present_share, *past])
            new = tables[starts], seats[starts]
            self._member_at[new] = self.random.choice(
                len(members), len(new[0]), p=shares / shares.sum()
            )
            self._unmet[new] = True
        seated = self._member_at[tables, seats]
        return [(members[index], np.flatnonzero(seated == index)) for index in np.unique(seated)]

    def _introduce(self, tables: Array, seats: Array) -> dict[str, Array]:
        starts = self._unmet[tables, seats]
        self._unmet[tables, seats] = False
        return {"tables": tables, "seats": seats, "starts": starts}
