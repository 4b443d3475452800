"""Reading a checkpoint of format version 1, which named its arrays as Stable-Baselines3 does.

Its weights and Adam's moments are only renamed, except that today's critic
has more inputs, whose weights start at zero.
"""

import dataclasses
import re

import torch
from torch import Tensor, nn

from hotdog_env.support.arrays import Array
from hotdog_train.algorithms.common.base import BuiltIn

# For each of our networks: (a pattern in the names of its arrays, what version 1 had there).
_ACTOR = [("^body", "mlp_extractor.policy_net"), ("^head", "action_net")]
_CRITIC = [(r"^network\.body", "mlp_extractor.value_net"), (r"^network\.head", "value_net")]


def load_first_release(algorithm: BuiltIn, arrays: dict[str, Array]) -> None:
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
            with torch.no_grad():
                weights.copy_(_widened(arrays[f"{part}.{old_name}"], weights))
            if name in algorithm.optimisers:
                moments = _under(f"optimiser.{old_name}.", arrays, weights)
                algorithm.optimisers[name].state[weights].update(moments)

    agent = algorithm.agent()
    past = algorithm.opponents.past
    while f"pool.{len(past)}.0.w" in arrays:
        names = [f"pool.{len(past)}.{depth}" for depth in range(len(agent.layers))]
        layers = [(arrays[f"{name}.w"], arrays[f"{name}.b"]) for name in names]
        past.append(dataclasses.replace(agent, layers=layers))


def _old_names(network: nn.Module, renames: list[tuple[str, str]]) -> list[tuple[Tensor, str]]:
    return [
        (weights, re.sub(pattern, old, name))
        for name, weights in network.named_parameters()
        for pattern, old in renames
        if re.match(pattern, name)
    ]


def _under(prefix: str, arrays: dict[str, Array], weights: Tensor) -> dict[str, Tensor]:
    names = (name for name in arrays if name.startswith(prefix))
    return {name.removeprefix(prefix): _widened(arrays[name], weights) for name in names}


def _widened(array: Array, weights: Tensor) -> Tensor:
    """An old matrix, with a column of zeros for each new input. Other arrays are as they were."""
    tensor = torch.tensor(array, device=weights.device)
    if tensor.ndim < 2:
        return tensor
    return nn.functional.pad(tensor, (0, weights.shape[1] - tensor.shape[1]))
