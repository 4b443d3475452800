"""An agent that looks its moves up: one bit for each information set of a game without refill.

That is how an exact best response is played and stored. docs/formats.md describes the file.
"""

import contextlib
import json

import numpy as np
import safetensors.numpy

from hotdog_agents.policies.identity import digest
from hotdog_agents.policies.networks.agent_file import checksum, weights_format
from hotdog_agents.solver.loading import information_sets_of
from hotdog_agents.solver.model.positions import Positions, read_positions
from hotdog_agents.solver.model.race import Race
from hotdog_agents.solver.model.size import GameSize
from hotdog_agents.solver.model.transitions import OWN
from hotdog_env.game.actions import DRAW, STOP, TAKE_DIE_0
from hotdog_env.game.rules import Rules, check_players, without_round_limit
from hotdog_env.game.stored_rules import as_dict, from_dict, label
from hotdog_env.observation.layout import Layout
from hotdog_env.observation.reader import ObservationReader
from hotdog_env.rollout.policy import one_hot
from hotdog_env.support.arrays import Array
from hotdog_env.support.errors import HotDogError, brief
from hotdog_env.support.files import StrPath, write_atomically

TABLE_FORMAT = "casino-hotdog-table"
FORMAT_VERSION = "1"
MAX_TABLE_SETS = 250_000_000  # information sets: a file of about 31 MB
HEADER_BYTES = 2**12  # hold any rules


class TablePolicy:
    """A pure strategy for a whole game.

    Attributes:
        rules: The game, without its limit on rounds.
        num_players: The number of seats.
        decisions: (kennel, ..., kennel, seats, rolls, bytes) uint8, by each dog's space, the roller
            and the roll. Seats are counted from the agent's own. The bits say whether it stops in
            each information set, and then whether it takes die 1 with each seat in second place,
            where its own seat stands for nobody.
        name: What results call it.
    """

    thread_safe = True

    def __init__(self, rules: Rules, num_players: int, decisions: Array, name: str) -> None:
        self.rules = rules
        self.num_players = num_players
        self.decisions = decisions
        self.name = name
        self._race = Race(rules)
        self.layout = Layout(rules, num_players)
        self._reader = ObservationReader(self.layout, name)

    def identity(self) -> str | None:
        """A hash of its table."""
        return digest(self.decisions) if self.decisions.size else None

    def probabilities(self, observations: Array, masks: Array) -> Array:
        """(n, features), (n, 5) -> (n, 5): all on one legal action in each row."""
        observations, masks = self._reader.check(observations, masks)
        sets = information_sets_of(self.rules, self.num_players)
        max_score = int(sets.sides.scores[-1])
        positions = read_positions(self._reader, self._race, sets.sides, observations, max_score)
        picks = positions.first == OWN
        index = np.where(picks, len(sets) + np.maximum(positions.second, OWN), sets.find(positions))
        byte, place = np.divmod(index, 8)
        bits = self._bytes(positions, byte) >> (7 - place) & 1

        actions = np.full(len(masks), STOP)  # which is how a seat that is not asked passes
        actions[(positions.sides[:, OWN] >= sets.sides.first_hand) & (bits == 0)] = DRAW
        actions[picks] = TAKE_DIE_0 + bits[picks]
        return one_hot(actions)

    def _bytes(self, positions: Positions, byte: Array) -> Array:
        """(n,): this byte of the decisions in each position's round."""
        found: Array = self.decisions[*positions.spaces.T, positions.roller, positions.roll, byte]
        return found


def table_shape(rules: Rules, num_players: int) -> tuple[int, ...]:
    """That of `TablePolicy.decisions`."""
    bits = len(information_sets_of(rules, num_players)) + num_players
    rolls = GameSize.of(rules).rolls
    return *(rules.kennel,) * num_players, num_players, rolls, (bits + 7) // 8


def save_table(policy: TablePolicy, path: StrPath) -> None:
    """Write the policy to a file, atomically."""
    tensors = {"decisions": policy.decisions}
    metadata = {
        "format": TABLE_FORMAT,
        "format_version": FORMAT_VERSION,
        "rules": json.dumps(as_dict(policy.rules)),
        "num_players": str(policy.num_players),
        "checksum": checksum(tensors),
    }
    write_atomically(path, safetensors.numpy.save(tensors, metadata))


def is_table_file(path: StrPath) -> bool:
    """Whether the file begins as those of `save_table` do."""
    with contextlib.suppress(OSError), open(path, "rb") as file:
        return weights_format(file.read(HEADER_BYTES)) == TABLE_FORMAT
    return False


def load_table(path: StrPath, name: str, rules: Rules, num_players: int) -> TablePolicy:
    """Read what `save_table` wrote, for the game that it is about to play.

    Raises:
        HotDogError: If the file is damaged, is of a later format, or is for another game.
    """
    rules = without_round_limit(rules)
    try:
        with safetensors.safe_open(path, "numpy") as file:
            metadata = file.metadata()
            _check_fits(metadata, name, rules, num_players)
            decisions = file.get_tensor("decisions")
        whole = metadata["checksum"] == checksum({"decisions": decisions})
    except HotDogError:
        raise
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise HotDogError(f"the agent file {path} is damaged: {error}") from None
    if (
        not whole
        or decisions.dtype != np.uint8
        or decisions.shape != table_shape(rules, num_players)
    ):
        raise HotDogError(f"the agent file {path} is damaged: its table is not the one written")
    return TablePolicy(rules, num_players, decisions, name)


def _check_fits(metadata: dict[str, str], name: str, rules: Rules, num_players: int) -> None:
    if metadata["format_version"] != FORMAT_VERSION:
        raise HotDogError(
            f"{name} has the table format version {brief(metadata['format_version'])}, and this "
            f"release reads version {FORMAT_VERSION}: upgrade casino-hotdog"
        )
    own_rules = from_dict(json.loads(metadata["rules"]))
    own_players = check_players(int(metadata["num_players"]))
    if (own_rules, own_players) != (rules, num_players):
        raise HotDogError(
            f"the agent {name} is a table of moves for {own_players} players under the rules "
            f"{label(own_rules)}, and cannot play {num_players} under {label(rules)}"
        )
