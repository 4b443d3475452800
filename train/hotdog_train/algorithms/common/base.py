"""What the built-in algorithms share: schedules, the averaged agent, past selves and saving."""

import abc
import copy
import dataclasses
import json
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from hotdog_agents.policies.networks.network import Network
from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_env.support.common import Array
from hotdog_env.support.memory import check_fits
from hotdog_train.algorithms.common.networks import Perceptron, move_toward
from hotdog_train.algorithms.common.opponents import OpponentPool
from hotdog_train.algorithms.common.soap import SOAP
from hotdog_train.algorithms.common.thermometer import policy_scales
from hotdog_train.algorithms.settings import NetworkSettings

WARM_UP = 0.01  # the share of the run over which the learning rate rises
WARM_UP_FROM = 0.1  # of the full rate
LONGEST_WINDOW = 0.25  # the average spans no more of the run so far, so that it is never stale
POLICY_GAIN = 0.01  # a new policy is nearly uniform
ADAM_BETAS = (0.9, 0.99)  # the decays of the gradient's running mean, and of its square's
BYTES_A_NUMBER = 16  # of an observation that is kept: a float32, and the copies that learning makes


class BuiltIn(abc.ABC):
    """An `Algorithm` whose agent is a moving average of one network, `policy`.

    A subclass adds its other networks to `networks` and its optimisers to `optimisers`, and so
    to the checkpoints. It implements `reset` and `learn`.
    """

    head = "softmax"  # how the agent chooses from the outputs of `policy`

    def __init__(
        self, settings: NetworkSettings, kept_decisions: int, takes_seats: bool = True
    ) -> None:
        """`kept_decisions` is how many it holds in memory. `takes_seats` is for `OpponentPool`."""
        self.settings = settings
        self.layout = settings.layouts()[0]
        check_fits(BYTES_A_NUMBER * kept_decisions * self.layout.width, "this run")
        self.steps = 0
        self.policy = self.new_network()
        self.average = copy.deepcopy(self.policy).requires_grad_(False)
        self.networks: dict[str, nn.Module] = {"policy": self.policy, "average": self.average}
        self.optimisers: dict[str, torch.optim.Optimizer] = {}
        self.opponents = OpponentPool(settings, takes_seats)
        self._averaged_at: float | None = None

    @abc.abstractmethod
    def reset(self, seed: int) -> None:
        """Deal new games."""

    @abc.abstractmethod
    def learn(self, done: float, limit: int) -> dict[str, float]:
        """Do the work of `iterate`, once the learning rate is set."""

    def begin(self, seed: int) -> None:
        self.opponents.random = np.random.default_rng(seed)
        self.opponents.present = self.agent()
        if not self.opponents.past:
            self.opponents.past.append(self.agent())
        self.reset(seed)

    def iterate(self, done: float, limit: int) -> dict[str, float]:
        settings = self.settings
        warmed = min(WARM_UP_FROM + done / WARM_UP, 1)
        self.learning_rate = settings.learning_rate * warmed * (1 - done)
        for optimiser in self.optimisers.values():
            optimiser.param_groups[0]["lr"] = self.learning_rate
        metrics = self.learn(done, limit)
        self._update_average(done)
        if settings.pool_share and len(self.opponents.past) <= done * settings.pool_size:
            self.opponents.past.append(self.agent())
        return {**metrics, "learning_rate": self.learning_rate}

    def agent(self) -> Network:
        return self.average.to_network(self.head)

    def start_from(self, network: Network) -> None:
        """Take the weights of a network of the same widths as the policy's."""
        self.policy.load_network(network)
        self.average.load_network(network)

    def state(self) -> dict[str, Array]:
        return flatten(
            {
                "networks": {name: each.state_dict() for name, each in self.networks.items()},
                "optimisers": {name: each.state_dict() for name, each in self.optimisers.items()},
                "past": [past.layers for past in self.opponents.past],
                **self.more_state(),
            }
        )

    def load(self, state: dict[str, Array]) -> None:
        self.load_tree(unflatten(state))

    def load_tree(self, saved: dict[str, Any]) -> None:
        """Load what `state` flattened."""
        for name, network in self.networks.items():
            network.load_state_dict(saved["networks"][name])
        for name, optimiser in self.optimisers.items():
            optimiser.load_state_dict(saved["optimisers"][name])
        self.opponents.past = [
            dataclasses.replace(self.agent(), layers=[(w.numpy(), b.numpy()) for w, b in layers])
            for layers in saved["past"]
        ]

    def more_state(self) -> dict[str, Any]:
        """Whatever else a subclass must have back after a stop, for its own `load_tree`."""
        return {}

    def new_network(self) -> Perceptron:
        """A network from observations to five outputs, on the device."""
        settings = self.settings
        scales = policy_scales(self.layout, settings.move_marks) if settings.input_marks else []
        network = Perceptron(self.layout, settings.hidden, NUM_ACTIONS, POLICY_GAIN, scales)
        return network.to(settings.device)

    def add_optimiser(self, name: str, network: nn.Module) -> torch.optim.Optimizer:
        """Make the optimiser that the settings name, for this network."""
        self.networks[name] = network
        if self.settings.optimiser == "soap":
            self.optimisers[name] = SOAP(network)
        else:
            self.optimisers[name] = torch.optim.Adam(
                network.parameters(), betas=ADAM_BETAS, fused=True
            )
        return self.optimisers[name]

    def tensor(self, array: Array) -> Tensor:
        """An array on the device. On the CPU it is not copied."""
        return torch.from_numpy(array).to(self.settings.device)

    def _update_average(self, done: float) -> None:
        window = min(self.settings.averaging, done * LONGEST_WINDOW)
        since = done - (self._averaged_at if self._averaged_at is not None else done)
        move_toward(self.average, self.policy, min(since / window, 1.0) if window else 1.0)
        self._averaged_at = done


def descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    """Take one gradient step."""
    optimiser.zero_grad()
    loss.backward()  # type: ignore[no-untyped-call]
    optimiser.step()


_OUTLINE = "outline"  # the nesting and the plain values, as the bytes of JSON


def flatten(tree: dict[str, Any]) -> dict[str, Array]:
    """Copy dicts, lists and tuples of tensors, arrays and plain values. Arrays go by their path."""
    arrays: dict[str, Array] = {}

    def outline(node: Any, path: str) -> Any:
        if isinstance(node, torch.Tensor):
            node = node.detach().cpu().numpy()
        if isinstance(node, np.ndarray):
            arrays[path] = node.copy()
            return {"array": path}
        if isinstance(node, dict):  # as pairs, since JSON's own keys cannot be numbers
            return {"dict": [[key, outline(item, f"{path}/{key}")] for key, item in node.items()]}
        if isinstance(node, list | tuple):
            return [outline(item, f"{path}/{index}") for index, item in enumerate(node)]
        return node

    text = json.dumps(outline(tree, "state"))
    return {**arrays, _OUTLINE: np.frombuffer(text.encode(), np.uint8)}


def unflatten(arrays: dict[str, Array]) -> dict[str, Any]:
    """The reverse of `flatten`. Arrays come back as tensors, and tuples as lists."""

    def rebuild(node: Any) -> Any:
        if isinstance(node, list):
            return [rebuild(item) for item in node]
        if not isinstance(node, dict):
            return node
        if "array" in node:
            return torch.tensor(arrays[node["array"]])
        return {key: rebuild(item) for key, item in node["dict"]}

    tree: dict[str, Any] = rebuild(json.loads(arrays[_OUTLINE].tobytes()))
    return tree
