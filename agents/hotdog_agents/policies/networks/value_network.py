"""A learned value function: each seat's chance to win, at tables that the solver does not cover.

The presets' are shipped, made by `tools/make_value_networks.py`. For other rules one is trained at
the first need, and kept in the cache folder. A file that is missing or damaged counts as no file.
"""

import contextlib
import dataclasses
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hotdog_agents.policies.networks.agent_file import checksum, layer_tensors, layers_in
from hotdog_agents.policies.networks.network import forward
from hotdog_agents.solver.storage import (
    SHIPPED,
    cache_folder,
    read_arrays,
    solution_file,
    write_arrays,
)
from hotdog_agents.trainer import responses
from hotdog_env import HotDogError
from hotdog_env.engine.state import TRUNCATED, WON
from hotdog_env.game.rules import Rules, without_round_limit
from hotdog_env.observation.layout import Layout
from hotdog_env.observation.writer import observe_states
from hotdog_env.support.common import Array, Progress

_CHUNK_ROWS = 512  # few enough to stay in the processor's cache from layer to layer


@dataclasses.dataclass(frozen=True, eq=False)
class ValueNetwork:
    """A ReLU network from a table's state, with every coin face up, to a number for each seat.

    Attributes:
        layers: Each layer's float32 weights (inputs, outputs) and biases (outputs,).
        layout: Of the game's observations.
    """

    layers: Sequence[tuple[Array, Array]]
    layout: Layout

    def chances(self, tables: Array) -> Array:
        """(n, seats): each seat's chance to win at the engine's (n,) tables, running or over."""
        seats = self.layout.num_players
        chances = np.empty((len(tables), seats))
        for start in range(0, len(tables), _CHUNK_ROWS):
            chunk = slice(start, start + _CHUNK_ROWS)
            chances[chunk] = forward(
                self.layers, observe_states(self.layout, tables[chunk]), "relu"
            )
        np.clip(chances, 0, 1, out=chances)
        won = tables["phase"] == WON
        chances[won] = np.eye(seats)[tables["winner"][won]]
        chances[tables["phase"] == TRUNCATED] = 0
        return chances

    @property
    def digest(self) -> str:
        """Tells it from any other."""
        return checksum(layer_tensors(self.layers))


def load_value_network(rules: Rules, players: int, progress: Progress) -> ValueNetwork:
    """The shipped or cached network for a game, or else a new one, which needs `[train]`."""
    layout = Layout(rules, players)
    network = _read(SHIPPED, layout) or _read(cache_folder(), layout)
    if network is None:
        learn_values = responses("taking the luck out under these rules").learn_values
        network = learn_values(rules, players, progress)
        with contextlib.suppress(HotDogError):  # without a cache, the next call trains again
            write_value_network(cache_folder(), network)
    return network


def write_value_network(folder: Path, network: ValueNetwork) -> None:
    """Store a network in a folder, atomically, under the name of its game."""
    write_arrays(*_file_of(folder, network.layout), layer_tensors(network.layers))


def _read(folder: Path, layout: Layout) -> ValueNetwork | None:
    tensors = read_arrays(*_file_of(folder, layout))
    if tensors is None:
        return None
    return ValueNetwork(layers_in(tensors, layout.state_layout.width, layout.num_players), layout)


def _file_of(folder: Path, layout: Layout) -> tuple[Path, bytes]:
    return solution_file(folder, without_round_limit(layout.rules), f"values-{layout.num_players}")
