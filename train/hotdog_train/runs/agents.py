"""Making a run's algorithm, and storing whatever agent it gives.

A plain stack of layers is stored as its weights, and then plays without torch. Any other agent is
stored as its algorithm's name, settings and state, from which `rebuild_agent` has it made again.
"""

import contextlib
from typing import Any, NamedTuple

import numpy as np

from hotdog_agents.policies.networks.agent_file import AlgorithmState
from hotdog_agents.policies.networks.network import Network
from hotdog_env.observation.layout import Layout
from hotdog_env.rollout.policy import AnyPolicy, has_memory, is_policy
from hotdog_env.support.arrays import Array
from hotdog_env.support.errors import HotDogError, brief
from hotdog_train.algorithms.choosing import BUILT_IN, learner_class
from hotdog_train.modules import TorchPolicy, network_of_module
from hotdog_train.runs.borrowing import borrowed_torch
from hotdog_train.runs.protocol import Algorithm
from hotdog_train.runs.train_settings import TrainSettings, stored_form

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
    """Make a new algorithm, load its state, and give its agent. This runs the code of `algo`.

    Raises:
        HotDogError: The state does not fit the class, or its agent is no policy and no module.
    """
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
