"""Who the learner meets: fixed agents, its past selves, and (for DQN) its present self."""

from typing import Any

import numpy as np

from hotdog_agents.policies import Network, load_agent
from hotdog_env.game import NUM_ACTIONS
from hotdog_env.rollout import has_memory, name_of
from hotdog_env.support import Array
from hotdog_train.settings import SELF, TrainSettings


class Rivals:
    """A policy that draws one of its members for each seat at the start of each game."""

    def __init__(self, settings: TrainSettings, learner_plays_itself: bool) -> None:
        named = [agent for agent in settings.opponents if agent != SELF]
        self.name = " or ".join(map(name_of, settings.opponents))
        self._fixed = [load_agent(agent, settings.rules, settings.num_players) for agent in named]
        selves = 1 - len(named) / len(settings.opponents)
        # The share of rival seats that the learner takes itself, and learns from.
        self.learner_share = selves * (1 - settings.pool_share) * learner_plays_itself
        self._shares = [1 / len(settings.opponents)] * len(named)
        self._past_share = selves * settings.pool_share
        self._present_share = selves * (1 - settings.pool_share) - self.learner_share
        self.pool: list[Network] = []
        self.present: Network | None = None
        self.random = np.random.default_rng(0)
        self._member = np.zeros((settings.tables, settings.num_players), np.int64)

    def probabilities_at(
        self, observations: Array, masks: Array, *, tables: Array, seats: Array, starts: Array
    ) -> Array:
        members: list[Any] = [*self._fixed, self.present, *self.pool]
        if starts.any():
            past = [self._past_share / len(self.pool) for _ in self.pool]
            shares = np.array([*self._shares, max(self._present_share, 0), *past])
            drawn = self.random.choice(len(members), starts.sum(), p=shares / shares.sum())
            self._member[tables[starts], seats[starts]] = drawn
        out, member = np.empty((len(masks), NUM_ACTIONS)), self._member[tables, seats]
        for index in np.flatnonzero(np.bincount(member)):
            rows, policy = np.flatnonzero(member == index), members[index]
            if has_memory(policy):
                where = {"tables": tables[rows], "seats": seats[rows], "starts": starts[rows]}
                out[rows] = policy.probabilities_at(observations[rows], masks[rows], **where)
            else:
                out[rows] = policy.probabilities(observations[rows], masks[rows])
        return out
