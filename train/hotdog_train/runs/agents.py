"""`Algorithm`, which is what a learner must do; making one, and storing the agent that it gives.

A plain stack of layers is stored as its weights, and then plays without torch. Any other agent is
stored as its algorithm's name, settings and state, from which `rebuild_agent` has it made again.
"""

import contextlib
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from hotdog_agents.policies.networks.agent_file import AlgorithmState
from hotdog_agents.policies.networks.network import Network
from hotdog_env.observation.layout import Layout
from hotdog_env.rollout.policy import AnyPolicy, has_memory, is_policy
from hotdog_env.support.common import Array
from hotdog_env.support.errors import HotDogError, brief
from hotdog_train.algorithms.choosing import BUILT_IN, learner_class
from hotdog_train.modules import TorchPolicy, network_of_module
from hotdog_train.runs.borrowing import borrowed_torch
from hotdog_train.runs.train_settings import TrainSettings, stored_form

Callback = Callable[[int, dict[str, float], Any], object]  # (steps, metrics, agent)


class Algorithm(Protocol):
    """A learner. Give its class to `train` as `algo=`, or as `--algo package.module:Class`.

    `train` then does the rest: the budget, measuring, checkpoints, resuming, callbacks and seeds.
    It seeds torch's, NumPy's and Python's generators before it makes the learner, and again before
    `begin`. To accept `init=`, also have a method `start_from(network)`, which is given a ReLU
    network of the widths `settings.hidden`, whose `layers` are (inputs, outputs) weights and
    biases.

    To have settings of its own, give it a dataclass `Settings`. Each field is then a keyword of
    `train`, a flag, a key of a settings file, and an attribute of `settings`:

        class Mine:
            @dataclasses.dataclass
            class Settings:
                memory: int = 32
                decay: float = hotdog_train.setting(0.9, "of the traces", low=0, high=1)

    Attributes:
        steps: How many decisions it has learnt from. It starts at 0, and a resumed run sets it.
    """

    steps: int

    def __init__(self, settings: TrainSettings) -> None:
        """Make an untrained learner.

        Args:
            settings: The run's. `rules` and `num_players` are the game; the rest are its to use.
        """

    def begin(self, seed: int) -> None:
        """Get ready to iterate: once in a new run, and once after `load` in a resumed one.

        Args:
            seed: For its games. It is new at each resume, so that no game is played twice.
        """

    def iterate(self, done: float, limit: int) -> dict[str, float]:
        """Play a little, learn from it, and add to `steps`. It should take about a second or less.

        Args:
            done: The share of the run's budget that is spent, for schedules.
            limit: The decisions until the next measurement. Stop there if you can, so that every
                seed is measured at the same steps.

        Returns:
            Figures to log, by name. They become columns of `metrics.csv`.
        """

    def agent(self) -> Any:
        """Give what it has learnt so far.

        Returns:
            A `Policy`, a `MemoryPolicy`, or a torch module from observations to five logits. Linear
            layers with ReLU or Tanh between them are stored as weights. Any other agent is stored
            as `state()`, and is had back from a new learner by `load` and `agent`, without `begin`.
        """

    def state(self) -> dict[str, Array]:
        """Give all that it needs in order to go on after a stop.

        Returns:
            NumPy arrays or tensors, by any names. A module's `state_dict()` will do.
        """

    def load(self, state: dict[str, Array]) -> None:
        """Go on from a checkpoint.

        Args:
            state: What `state` returned, as NumPy arrays.
        """


_MEMBERS = ("steps", "begin", "iterate", "agent", "state", "load")


class Snapshot(NamedTuple):
    """An algorithm's agent at one moment, which its further learning does not change."""

    policy: AnyPolicy
    stored: Network | AlgorithmState  # what its agent file holds


def make_algorithm(settings: TrainSettings) -> Algorithm:
    """Make the learner that the settings name. Raises `HotDogError` if it is no `Algorithm`."""
    kind = learner_class(settings.algorithm if settings.algo in BUILT_IN else settings.algo)
    algorithm: Algorithm = kind(settings)
    needed = _MEMBERS if settings.init is None else (*_MEMBERS, "start_from")
    if missing := [member for member in needed if not hasattr(algorithm, member)]:
        raise HotDogError(
            f"the algorithm {type(algorithm).__name__} lacks {', '.join(missing)}: "
            "see help(hotdog_train.Algorithm)"
        )
    return algorithm


def state_of(algorithm: Algorithm) -> dict[str, Array]:
    """A copy of its `state()`, which may hold tensors as well as arrays."""
    state = {}
    for name, value in algorithm.state().items():
        array = np.asarray(value.detach().cpu() if hasattr(value, "detach") else value)
        if array.dtype.kind not in "biuf":
            raise HotDogError(f"state() must give arrays of numbers, and {name} is {brief(value)}")
        state[name] = array.copy()
    return state


def snapshot(algorithm: Algorithm, settings: TrainSettings) -> Snapshot:
    """What the algorithm has learnt so far. The policy is the one that its file will give."""
    agent = algorithm.agent()
    if not is_policy(agent):
        with contextlib.suppress(HotDogError, RuntimeError):  # it is no plain stack of layers
            agent = network_of_module(agent, settings.rules, settings.num_players)
    if isinstance(agent, Network):
        return Snapshot(agent, agent)
    stored = AlgorithmState(
        algorithm=settings.algorithm,
        settings=stored_form(settings),
        layout=Layout(settings.rules, settings.num_players),
        has_memory=has_memory(agent),
        steps=algorithm.steps,
        state=state_of(algorithm),
    )
    return Snapshot(rebuild_agent(stored, settings.algo, settings.device), stored)


def rebuild_agent(stored: AlgorithmState, algo: Any, device: str = "cpu") -> AnyPolicy:
    """Make a new algorithm, load its state, and give its agent. This runs the code of `algo`."""
    import torch

    changes = {"rules": stored.layout.rules, "algo": algo, "device": device, "init": None}
    settings = TrainSettings(**stored.settings | changes)
    with borrowed_torch(settings):
        try:
            algorithm = make_algorithm(settings)
            algorithm.load({name: array.copy() for name, array in stored.state.items()})
            algorithm.steps = stored.steps
            agent: AnyPolicy = algorithm.agent()
        except Exception as error:
            cause = f"{type(error).__name__}: {' '.join(str(error).split())}"
            raise HotDogError(f"{stored.algorithm} could not load its state: {cause}") from error
    if isinstance(agent, torch.nn.Module):
        agent.eval()
        return agent if is_policy(agent) else TorchPolicy(agent)
    if not is_policy(agent):
        raise HotDogError(f"agent() must give a policy or a torch module, not {brief(agent)}")
    return agent
