"""A recorded game as the one-seat environment would have shown it to one of its seats."""

from collections.abc import Iterator
from typing import NamedTuple

import gymnasium
import numpy as np
from minari.data_collector import EpisodeBuffer

from hotdog_env.game.actions import DRAW
from hotdog_env.records.game_record import GameRecord, last_observations
from hotdog_env.support.arrays import Array

NO_DEAL = -1


class Episode(NamedTuple):
    """One seat's decisions in one game.

    Attributes:
        game: The game.
        seat: The seat.
        observations: (decisions + 1, features), as agents are shown them. The last is the end.
        masks: (decisions + 1, 5).
        actions: (decisions,).
    """

    game: GameRecord
    seat: int
    observations: Array
    masks: Array
    actions: Array


def episodes_of(game: GameRecord, learner: str) -> Iterator[Episode]:
    """One for each seat that the agent of this name holds, unless it never has a decision there."""
    arrays = game.arrays()
    final_observations, final_masks = last_observations(game)
    for seat, name in enumerate(game.seats):
        asked = arrays["masks"][:, seat, DRAW:].any(axis=1)  # an idle seat may only pass, with STOP
        if name == learner and asked.any():
            yield Episode(
                game,
                seat,
                observations=np.vstack(
                    [arrays["observations"][asked, seat], final_observations[seat]]
                ),
                masks=np.vstack([arrays["masks"][asked, seat], final_masks[seat]]),
                actions=arrays["actions"][asked, seat],
            )


def as_buffer(
    episode: Episode, labels: dict[str, Array], space: gymnasium.spaces.Box, flat: bool
) -> EpisodeBuffer:
    """An episode as Minari stores it. Like the observations, each info has a row for the end too.

    Args:
        episode: The episode.
        labels: More infos, each (decisions, 5).
        space: Of the `v1` vector.
        flat: Whether an observation is the vector alone, with the mask among the infos.
    """
    game = episode.game
    decisions = len(episode.actions)
    vectors = np.minimum(episode.observations, space.high)  # all that sets `v1` apart
    infos = {
        "seat": np.full(decisions + 1, episode.seat),
        "deal": np.full(decisions + 1, NO_DEAL if game.deal is None else game.deal),
    }
    for name, rows in labels.items():
        infos[name] = np.pad(rows, [(0, 1), (0, 0)], constant_values=np.nan)
    if flat:
        infos["action_mask"] = episode.masks
    is_last = np.arange(decisions) == decisions - 1
    masks = episode.masks.view(np.uint8)
    return EpisodeBuffer(
        observations=vectors if flat else {"observation": vectors, "action_mask": masks},
        actions=episode.actions,
        rewards=np.where(is_last, _final_reward(game, episode.seat), 0.0),
        terminations=is_last & (game.winner is not None),
        truncations=is_last & (game.winner is None),
        infos=infos,
    )


def _final_reward(game: GameRecord, seat: int) -> float:
    if game.winner is None:
        return 0.0
    return 1.0 if seat == game.winner else -1 / (len(game.seats) - 1)
