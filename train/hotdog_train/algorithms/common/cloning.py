"""The network that `init` stands for: the agent itself if it is one of ours, or else a clone."""

import math
import time
from typing import Any

import numpy as np
import torch

from hotdog_agents import load_agent
from hotdog_agents.policies.networks.network import Network
from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_env.observation.layout import Layout
from hotdog_env.rollout.policy import AnyPolicy, name_of
from hotdog_env.rollout.runner import Runner, StepListener
from hotdog_env.rollout.tables import TableBatch
from hotdog_env.support.common import Array, Progress
from hotdog_train.algorithms.common.base import POLICY_GAIN, descend
from hotdog_train.algorithms.common.networks import Perceptron
from hotdog_train.algorithms.common.soap import SOAP
from hotdog_train.algorithms.common.thermometer import Thermometer, policy_scales

GAMES = 6000  # about 200,000 decisions of the teacher's
UPDATES = 1200
BATCH_SIZE = 1024
LEARNING_RATE = 5e-3
SMOOTHING = 0.01  # the clone gives this much to the other legal actions, so that it can yet learn
SPARRING_PARTNERS = ("odds", "random")  # who lead the teacher to positions that it would avoid


def widths_of(teacher: AnyPolicy, settings: Any) -> tuple[int, ...] | None:
    """The hidden widths of a network whose weights can be taken as they are; else None."""
    if not isinstance(teacher, Network) or len(teacher.layers) < 2:
        return None
    heads = ("softmax", "greedy") if settings.algo == "dqn" else ("softmax",)
    plain = teacher.masking == "exclude" and teacher.normalisation is None
    if not plain or teacher.activation != "relu" or teacher.head not in heads:
        return None
    if teacher.layout.features != "full":
        return None
    layers = list(teacher.layers)
    layout = Layout(settings.rules, settings.num_players)
    thermometer = Thermometer(layout, policy_scales(layout, settings.move_marks))
    if settings.input_marks and thermometer.stands_first_in(layers):
        del layers[0]
    return tuple(len(biases) for _, biases in layers[:-1])


def starting_network(
    teacher: AnyPolicy, settings: Any, progress: Progress, seconds: float = math.inf
) -> Network:
    """A network of the run's widths that plays as the teacher does, made within `seconds`."""
    if isinstance(teacher, Network) and widths_of(teacher, settings) == settings.hidden:
        return teacher
    what = f"Cloning {name_of(teacher)}"
    progress(what, 0, UPDATES)
    layout = Layout(settings.rules, settings.num_players)
    observations, masks, chosen = map(torch.from_numpy, _watch(teacher, layout, settings.seed))
    targets = (1 - SMOOTHING) * chosen.float() + SMOOTHING * masks / masks.sum(dim=1, keepdim=True)
    clone = Perceptron(layout, settings.hidden, NUM_ACTIONS, POLICY_GAIN)
    optimiser = SOAP(clone)
    began = time.monotonic()
    for update in range(UPDATES):
        done = max(update / UPDATES, (time.monotonic() - began) / seconds)
        if done >= 1:
            break
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - done)
        rows = torch.randint(len(targets), (BATCH_SIZE,))
        logs = clone.log_probabilities(observations[rows], masks[rows])
        descend(optimiser, -(targets[rows].T * logs).sum() / BATCH_SIZE)
        progress(what, update + 1, UPDATES)
    return clone.to_network()


class _Lessons(StepListener):
    """Keeps seat 0's decisions: observations, masks and probabilities."""

    def __init__(self, tables: TableBatch) -> None:
        self._tables = tables
        self.steps: list[tuple[Array, Array, Array]] = []

    def before_step(self, rows: Array, probabilities: Array, actions: Array) -> None:
        observations, masks = self._tables.observe(rows, np.zeros_like(rows))
        has_choice = masks.sum(axis=1) > 1
        chosen = probabilities[rows[has_choice], 0]
        self.steps.append((observations[has_choice], masks[has_choice], chosen))


def _watch(teacher: AnyPolicy, layout: Layout, seed: int) -> list[Array]:
    """Play the teacher in seat 0, against itself and the sparring partners."""
    partners = [load_agent(name, layout.rules, layout.num_players) for name in SPARRING_PARTNERS]
    tables = TableBatch(GAMES, layout)
    tables.seed(seed)
    names = [name_of(teacher), *SPARRING_PARTNERS]
    runner = Runner(tables, [teacher, *partners], names, keep_probabilities=True)
    seating = np.random.default_rng(seed).integers(len(names), size=(GAMES, layout.num_players))
    seating[:, 0] = 0
    runner.seat(tables.rows, seating)
    runner.restart(tables.rows)
    lessons = _Lessons(tables)
    runner.play_on(tables.rows, [lessons])
    return [np.concatenate(column) for column in zip(*lessons.steps, strict=True)]
