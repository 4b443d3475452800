"""An agent that looks its moves up, in a game without refill. docs/formats.md describes its file.

Exact best responses, equilibria at three or four players and the agents of a `TabularGame` are
such.
"""

import json
import math

import numpy as np
import safetensors.numpy

from hotdog_agents.outputs import MARK_KEY, Kind, mark
from hotdog_agents.policies.identity import digest
from hotdog_agents.policies.networks.agent_file import checksum, metadata_of
from hotdog_agents.solver.exact.profile import information_sets_of, table_shape
from hotdog_agents.solver.model.positions import read_positions
from hotdog_agents.solver.model.race import race_of
from hotdog_agents.solver.model.size import MAX_BYTES, GameSize
from hotdog_agents.solver.model.transitions import OWN
from hotdog_env.game.actions import DRAW, STOP, TAKE_DIE_0, TAKE_DIE_1
from hotdog_env.game.rules import Rules, as_dict
from hotdog_env.observation.layout import Layout
from hotdog_env.observation.reader import ObservationReader
from hotdog_env.support.common import Array
from hotdog_env.support.errors import HotDogError, brief
from hotdog_env.support.files import StrPath, write_atomically

TABLE_FORMAT = "casino-hotdog-table"
PURE_VERSION, MIXED_VERSION = "1", "2"
_TENSORS = {PURE_VERSION: "decisions", MIXED_VERSION: "chances"}
MAX_TABLE_SETS = 250_000_000  # information sets of a pure strategy: a file of about 31 MB


class TablePolicy:
    """A strategy for a whole game, both as a policy and as the solver's `Strategy`.

    Attributes:
        layout: The game.
        table: The chance of stopping, or of taking die 1, in the shape of `table_shape`. A pure
            strategy's is uint8, and has eight decisions in each entry, the first in the highest
            bit.
        name: What results call it.
    """

    thread_safe = True

    def __init__(self, rules: Rules, num_players: int, table: Array, name: str) -> None:
        self.layout = Layout(rules, num_players)
        self.table = table
        self.name = name
        self._reader = ObservationReader(self.layout, name)

    def identity(self) -> str | None:
        """A hash of its table."""
        return digest(self.table) if self.table.size else None

    def at(self, spaces: Array) -> Array:
        """(rounds, decisions) float64, at the position with these (seats,) spaces."""
        decisions = table_shape(self.layout.rules, self.layout.num_players)[-1]
        entries = self._entries_at(tuple(spaces))
        if entries.dtype == np.uint8:
            entries = np.unpackbits(entries, axis=-1, count=decisions)
        return entries.reshape(-1, decisions).astype(np.float64)

    def probabilities(self, observations: Array, masks: Array) -> Array:
        """(n, features), (n, 5) -> (n, 5): a distribution over each row's legal actions."""
        observations, masks = self._reader.check(observations, masks)
        rounds, decisions = find_decisions(self._reader, observations)
        if self.table.dtype == np.uint8:
            byte, place = np.divmod(decisions, 8)
            chances = self._entries(rounds, byte) >> (7 - place) & 1
        else:
            chances = self._entries(rounds, decisions)
        return as_probabilities(chances.astype(np.float64), masks)

    def _entries_at(self, spaces: tuple[int, ...]) -> Array:
        entries: Array = self.table[spaces]
        return entries

    def _entries(self, rounds: Array, columns: Array) -> Array:
        entries: Array = self.table[*rounds.T, columns]
        return entries


def find_decisions(reader: ObservationReader, observations: Array) -> tuple[Array, Array]:
    """Where n checked observations lie in a strategy's table.

    Returns:
        (n, seats + 2) each one's round: the spaces, the roller and the roll. And (n,) its decision
        there, which is `ROOT` for a seat that is not asked.
    """
    rules = reader.layout.rules
    sets = information_sets_of(rules, reader.layout.num_players)
    max_score = int(sets.sides.scores[-1])
    positions = read_positions(reader, race_of(rules), sets.sides, observations, max_score)
    if_picking = len(sets) + np.maximum(positions.second, OWN)
    decisions = np.where(positions.first == OWN, if_picking, sets.find(positions))
    return np.column_stack([positions.spaces, positions.roller, positions.roll]), decisions


def as_probabilities(chances: Array, masks: Array) -> Array:
    """(n, 5) probabilities, from a table's (n,) entries. A seat that is not asked passes."""
    draws, picks = masks[:, DRAW] != 0, masks[:, TAKE_DIE_0] != 0
    probabilities = np.zeros(masks.shape)
    probabilities[:, STOP] = np.where(draws, chances, ~picks)
    probabilities[:, DRAW] = draws * (1 - chances)
    probabilities[:, TAKE_DIE_0] = picks * (1 - chances)
    probabilities[:, TAKE_DIE_1] = picks * chances
    return probabilities


def save_table(policy: TablePolicy, path: StrPath, kind: Kind) -> None:
    """Write the policy to a file that is marked as this kind of output, atomically."""
    version = PURE_VERSION if policy.table.dtype == np.uint8 else MIXED_VERSION
    tensors = {_TENSORS[version]: policy.table}
    metadata = {
        "format": TABLE_FORMAT,
        "format_version": version,
        "rules": json.dumps(as_dict(policy.layout.rules)),
        "num_players": str(policy.layout.num_players),
        "checksum": checksum(tensors),
        MARK_KEY: mark(kind),
    }
    write_atomically(path, safetensors.numpy.save(tensors, metadata))


def load_table(path: StrPath, name: str, game: Layout) -> TablePolicy:
    """Read what `save_table` wrote for this game, unless it is damaged or of a later format."""
    metadata = metadata_of(path)
    version = metadata.get("format_version")
    if version not in _TENSORS:
        raise HotDogError(
            f"{name} has the table format version {brief(version)}, and this release reads up to "
            f"version {MIXED_VERSION}: upgrade casino-hotdog"
        )
    try:
        tensors = safetensors.numpy.load_file(path)
        table = tensors[_TENSORS[version]]
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise HotDogError(f"the agent file {path} is damaged: {error}") from None

    size = GameSize.of(game.rules)
    is_sound = metadata.get("checksum") == checksum(tensors) and size.finite
    # Listing the information sets of a huge game would take long, so its size is checked first.
    if is_sound and size.round_bytes(game.num_players) <= MAX_BYTES:
        *rounds, decisions = table_shape(game.rules, game.num_players)
        if version == PURE_VERSION:
            packed = math.ceil(decisions / 8)
            is_sound = table.dtype == np.uint8 and table.shape == (*rounds, packed)
        else:
            is_sound = table.dtype.kind == "f" and table.shape == (*rounds, decisions)
            is_sound = is_sound and table.min() >= 0 and table.max() <= 1
        if is_sound:
            return TablePolicy(game.rules, game.num_players, table, name)
    raise HotDogError(f"the agent file {path} is damaged: its table is not the one written")
