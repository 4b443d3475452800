"""Turning the run folders of earlier releases into today's. Nothing else knows of their versions.

A checkpoint of version 1 named its arrays as Stable-Baselines3 does. Its weights and Adam's moments
are only renamed, except that today's critic has more inputs, whose weights start at zero.
"""

import dataclasses
import json
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from hotdog_agents.policies.networks.shipped import as_of_release
from hotdog_env.support.common import Array
from hotdog_train.algorithms.choosing import BUILT_IN
from hotdog_train.algorithms.ppo import FOR_BEST_REPLIES

_WRITTEN_BY = {1: "0.1", 2: "0.2"}  # the release that wrote each earlier version
# The settings that earlier runs may lack, as those runs behaved.
_UNLESS_STORED = {"best_replies": False, "move_marks": False, "trembles": 0, "regret_push": 0}
# The settings that version 1 did not have, as its runs behaved.
_AS_IN_VERSION_1 = {"optimiser": "adam", "remove_luck": False, "input_marks": False}


# For each of our networks: (a pattern in the names of its arrays, what version 1 had there).
_ACTOR = [("^body", "mlp_extractor.policy_net"), ("^head", "action_net")]
_CRITIC = [(r"^network\.body", "mlp_extractor.value_net"), (r"^network\.head", "value_net")]


def upgraded_settings(stored: dict[str, Any]) -> dict[str, Any]:
    """The `settings` of a settings file of any version, with which its run goes on as it began."""
    settings: dict[str, Any] = stored["settings"]
    if settings["algo"] in BUILT_IN:
        with_best_replies = FOR_BEST_REPLIES if settings.get("best_replies") else {}
        settings = _UNLESS_STORED | with_best_replies | settings
    if stored["format_version"] == 1:
        settings = settings | _AS_IN_VERSION_1
    if release := _WRITTEN_BY.get(stored["format_version"]):
        settings = settings | _with_networks_of(release, settings)
    return settings


def as_the_run_meant(given: dict[str, Any], stored: dict[str, Any]) -> dict[str, Any]:
    """A run of an earlier release may be given its command again, where `trained` was another."""
    for release in _WRITTEN_BY.values():
        pinned = _with_networks_of(release, given)
        if all(stored.get(name) == value for name, value in pinned.items()):
            return given | pinned
    return given


def _with_networks_of(release: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Its `opponents` and `init`, if any, with each shipped network as that release had it."""

    def pinned(agent: object) -> object:
        if isinstance(agent, list | tuple):
            return list(map(pinned, agent))
        return as_of_release(agent, release) if isinstance(agent, str) else agent

    return {name: pinned(settings[name]) for name in ("opponents", "init") if name in settings}


def upgraded_checkpoint(tensors: dict[str, Array]) -> dict[str, Any]:
    """The steps, the seconds and the rows of a checkpoint of version 1."""
    rows = json.loads(tensors["metrics"].tobytes())
    return {"steps": int(tensors["steps"][0]), "seconds": rows[-1]["seconds"], "rows": rows}


def load_state(algorithm: Any, state: dict[str, Array]) -> None:
    """`algorithm.load`, for the state in a checkpoint of any version."""
    if type(algorithm).__module__.startswith("hotdog_train.") and "metrics" in state:
        _load_version_1(algorithm, state)
    else:
        algorithm.load(state)


def _load_version_1(algorithm: Any, arrays: dict[str, Array]) -> None:
    """Load the PPO or DQN of version 1. What it did not have keeps its first values."""
    last_layer = 2 * len(algorithm.settings.hidden)

    def q_network(name: str) -> list[tuple[str, str]]:
        return [("^body", f"{name}.q_net"), ("^head", f"{name}.q_net.{last_layer}")]

    if algorithm.settings.algo == "dqn":
        places = {
            "q_network": ("policy", q_network("q_net")),
            "target": ("policy", q_network("q_net_target")),
            "average": ("average", q_network("q_net")),
        }
    else:
        places = {
            "policy": ("policy", _ACTOR),
            "critic": ("policy", _CRITIC),
            "average": ("average", _ACTOR),
        }
    for name, (part, renames) in places.items():
        for weights, old_name in _old_names(algorithm.networks[name], renames):
            weights.data.copy_(_widened(arrays[f"{part}.{old_name}"], weights))
            if name in algorithm.optimisers:
                moments = _under(f"optimiser.{old_name}.", arrays, weights)
                algorithm.optimisers[name].state[weights].update(moments)

    agent = algorithm.agent()
    past = algorithm.opponents.past
    while f"pool.{len(past)}.0.w" in arrays:
        names = [f"pool.{len(past)}.{depth}" for depth in range(len(agent.layers))]
        layers = [(arrays[f"{name}.w"], arrays[f"{name}.b"]) for name in names]
        past.append(dataclasses.replace(agent, layers=layers))


def _old_names(network: Any, renames: list[tuple[str, str]]) -> list[tuple[Any, str]]:
    return [
        (weights, re.sub(pattern, old, name))
        for name, weights in network.named_parameters()
        for pattern, old in renames
        if re.match(pattern, name)
    ]


def _under(prefix: str, arrays: dict[str, Array], weights: Any) -> dict[str, Any]:
    names = (name for name in arrays if name.startswith(prefix))
    return {name.removeprefix(prefix): _widened(arrays[name], weights) for name in names}


def _widened(array: Array, weights: Any) -> Any:
    """An old matrix, with a column of zeros for each new input. Other arrays are as they were."""
    if array.ndim == 2:
        array = np.pad(array, [(0, 0), (0, weights.shape[1] - array.shape[1])])
    return weights.new_tensor(array)
