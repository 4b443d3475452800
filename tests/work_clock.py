"""A clock for the learned judge, so that its tests do the same work on every machine."""

import types

from hotdog_agents import budget
from hotdog_agents.arena import lineup
from hotdog_agents.arena.lineup import LineUp
from hotdog_train.algorithms.common import cloning
from hotdog_train.algorithms.ppo.learner import PPO
from hotdog_train.responses import training

SECONDS_A_DEAL, SECONDS_A_ROLLOUT = 5e-5, 0.1


def keep_time_by_work(monkeypatch):
    """Let time pass only by the games played and the decisions learnt."""
    clock = types.SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    play, learn = LineUp.play, PPO.learn

    def timed_play(self, seed, episode, deals):
        clock.now += SECONDS_A_DEAL * len(deals)
        return play(self, seed, episode, deals)

    def timed_learn(self, done, limit):
        clock.now += SECONDS_A_ROLLOUT
        return learn(self, done, limit)

    monkeypatch.setattr(LineUp, "play", timed_play)
    monkeypatch.setattr(PPO, "learn", timed_learn)
    for module in (budget, lineup, training, cloning):
        monkeypatch.setattr(module, "time", clock)
    monkeypatch.setattr(training, "cores", lambda: 1)
    monkeypatch.setattr(cloning, "UPDATES", 100)
    monkeypatch.setattr(cloning, "GAMES", 1000)
