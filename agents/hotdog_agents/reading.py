"""Reading observations back into whole numbers, for agents that reason about the game."""

import numpy as np

from hotdog_env import layout
from hotdog_env.engine.state import BONE, NUM_ACTIONS, Array, pack
from hotdog_env.errors import HotDogError
from hotdog_env.rules import Rules, label


def checked(
    observations: object, masks: object, widths: tuple[int, ...], who: str
) -> tuple[Array, Array]:
    """The arguments of `probabilities` as contiguous arrays of the right shapes."""
    try:
        vectors = np.ascontiguousarray(observations, dtype=np.float32)
        legal = np.ascontiguousarray(masks, dtype=np.int8)
    except (TypeError, ValueError):
        raise HotDogError(
            f"{who} takes arrays: pass the observation vectors and the masks apart"
        ) from None
    if vectors.ndim != 2 or vectors.shape[1] not in widths:
        raise HotDogError(
            f"{who} takes observations of shape (n, {widths[0]}), not {vectors.shape}; "
            "check the rules, the number of players and the features"
        )
    if legal.shape != (len(vectors), NUM_ACTIONS):
        wanted = (len(vectors), NUM_ACTIONS)
        raise HotDogError(f"{who} takes masks of shape {wanted}, not {legal.shape}")
    return vectors, legal


def certain(actions: Array) -> Array:
    """Probabilities that put everything on these actions."""
    chosen: Array = np.eye(NUM_ACTIONS).take(actions, axis=0)
    return chosen


class Reader:
    """Decodes the basic fields. Columns are seats, counted from the observer's."""

    def __init__(self, rules: Rules, players: int, name: str) -> None:
        self.rules, self.players = rules, players
        self.games = pack(rules, players)
        self.at = layout.observation_fields(rules, players)
        self._widths = tuple(layout.width(rules, players, f) for f in layout.FEATURES)
        self._who = f"{name}, loaded for {players} players under {label(rules)},"
        self._point, self._pip = layout.score_scale(rules), layout.pip_scale(rules)
        self.values, self.counts = np.unique(rules.coins, return_counts=True)

    def check(self, observations: object, masks: object) -> tuple[Array, Array]:
        return checked(observations, masks, self._widths, self._who)

    def flags(self, observations: Array, field: str) -> Array:
        return observations[:, self.at[field]] > 0.5

    def scores(self, observations: Array) -> Array:
        return (observations[:, self.at["score"]] * self._point).astype(np.int64)

    def positions(self, observations: Array) -> Array:
        spaces = _whole(observations[:, self.at["position"]] * self.rules.kennel)
        return np.minimum(spaces, self.rules.kennel)

    def faces(self, observations: Array) -> Array:
        pips = _whole(observations[:, self.at["pips"]] * self._pip)
        return np.where(self.flags(observations, "bone"), BONE, pips)

    def coins(self, observations: Array) -> Array:
        """(n, seats, values): how many coins of each value lie before a seat that is drawing."""
        shares = observations[:, self.at["coins_on_table"]]
        return _whole(shares.reshape(-1, self.players, len(self.counts)) * self.counts)


def _whole(values: Array) -> Array:
    whole: Array = np.maximum((values + 0.5).astype(np.int64), 0)
    return whole
