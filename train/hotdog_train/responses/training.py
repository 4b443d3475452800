"""PPO without a run folder: responses for the judge, and values for the arena."""

import contextlib
import dataclasses
import math
import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from hotdog_agents import load_agent
from hotdog_agents.policies.networks.network import Network
from hotdog_agents.policies.networks.value_network import ValueNetwork
from hotdog_env import HotDogError, Rules
from hotdog_env.observation.layout import Layout
from hotdog_env.rollout.policy import AnyPolicy
from hotdog_env.support.common import Progress, cores, silent
from hotdog_train.algorithms.common.cloning import starting_network, widths_of
from hotdog_train.algorithms.ppo import LONG_MINUTES
from hotdog_train.runs.agents import make_algorithm
from hotdog_train.runs.borrowing import borrowed_torch, seed_generators
from hotdog_train.runs.train_settings import TrainSettings

# A best response needs no mixing, so the bonus for entropy only has to keep it exploring. A clone
# of a fixed rule needs much of that to get away from the rule. A trained network would unlearn by
# it.
FROM_A_CLONE = {"entropy": 0.08, "final_entropy": 0.0003, "learning_rate": 5e-3}
FROM_A_NETWORK = {"entropy": 0.01, "final_entropy": 0.0003, "learning_rate": 3e-3}
# A good network has little left to gain. Large batches tell that from noise, if there is the time.
AT_LEISURE = FROM_A_NETWORK | {"tables": 2048, "batch_size": 4096, "averaging": 0.05}
CLONING_SHARE = 0.3  # of a response's time, at the most
LEAST_CLONING_SECONDS = 0.1
VALUE_STEPS = 3_000_000  # decisions of self-play; under a minute
_NO_LIMIT = 2**62  # on the decisions of one iteration


def learn_response(
    rivals: Sequence[AnyPolicy],
    start: AnyPolicy,
    rules: Rules,
    num_players: int,
    deadline: float,
    whole_minutes: float,
    seed: int,
    progress: Progress,
) -> Network:
    """Train one seat by PPO until a moment of `time.monotonic()`, while `rivals` hold the rest.

    It begins as `start` plays, which is cloned unless it is a network of ours. `whole_minutes` is
    the time for the whole search, of which this is a part. `progress` may raise, to abandon it.
    """
    recipe = FROM_A_CLONE
    if isinstance(start, Network):
        recipe = AT_LEISURE if whole_minutes >= LONG_MINUTES else FROM_A_NETWORK
    opponents = list({id(rival): rival for rival in rivals}.values())
    settings = _settings(start, rules, num_players, opponents=opponents, seed=seed, **recipe)
    with borrowed_torch(settings):
        cloning_seconds = max(CLONING_SHARE * (deadline - time.monotonic()), LEAST_CLONING_SECONDS)
        learner = _begin(settings, start, progress, cloning_seconds)
        began = time.monotonic()
        while (now := time.monotonic()) < deadline:
            progress("Training a response", now - began, deadline - began)
            learner.iterate((now - began) / (deadline - began), _NO_LIMIT)
        response: Network = learner.agent()
    return dataclasses.replace(response, name="learned response")


def imitate(agent: AnyPolicy, rules: Rules, num_players: int) -> Network:
    """A network that plays as an agent does, as nearly as cloning gets."""
    settings = _settings(agent, rules, num_players)
    with borrowed_torch(settings):
        seed_generators(settings)
        return starting_network(agent, settings, silent)


def learn_values(
    rules: Rules, num_players: int, progress: Progress, steps: int | None = None
) -> ValueNetwork:
    """Learn each seat's chance to win among strong players: PPO's critic, after some self-play.

    It learns from `steps` decisions, or `VALUE_STEPS`. The same arguments give the same network.
    """
    steps = steps or VALUE_STEPS
    start = load_agent("odds", rules, num_players)
    with contextlib.suppress(HotDogError):  # a network is shipped only for the presets
        start = load_agent("trained", rules, num_players)
    settings = _settings(start, rules, num_players, steps=steps, learning_rate=3e-3)
    with borrowed_torch(settings):
        learner = _begin(settings, start, progress)
        while learner.steps < steps:
            progress("Learning what positions are worth", learner.steps, steps)
            learner.iterate(learner.steps / steps, steps - learner.steps)
    *body, head = learner.critic.network.to_network().layers
    # The critic gives rewards: 1 for a win, and -1 shared among the rest. Make them chances.
    to_chances = (np.eye(num_players) - 1 / num_players) * (1 - 1 / num_players)
    weights, biases = (part @ to_chances.astype(np.float32) for part in head)
    return ValueNetwork([*body, (weights, biases + 1 / num_players)], Layout(rules, num_players))


def _settings(start: AnyPolicy, rules: Rules, num_players: int, **more: Any) -> TrainSettings:
    """PPO's settings, with the widths of the starting network if it has any."""
    threads = min(cores(), 2)
    settings = TrainSettings(
        rules=rules, num_players=num_players, init=start, threads=threads, **more
    )
    widths = widths_of(start, settings) or settings.hidden
    return dataclasses.replace(settings, own={**settings.own, "hidden": widths})


def _begin(
    settings: TrainSettings, start: AnyPolicy, progress: Progress, cloning_seconds: float = math.inf
) -> Any:
    games_seed = seed_generators(settings)
    learner: Any = make_algorithm(settings)
    learner.start_from(starting_network(start, settings, progress, cloning_seconds))
    learner.begin(games_seed)
    return learner
