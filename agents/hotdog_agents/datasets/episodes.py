"""Choosing a record's games, and cutting them into episodes."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from minari.data_collector import EpisodeBuffer

from hotdog_agents.arena.results import BenchResult
from hotdog_agents.benchmark import bench
from hotdog_env import HotDogError
from hotdog_env.game.actions import DRAW
from hotdog_env.game.rules import Rules, expected_return, label
from hotdog_env.records.game_record import GameRecord, last_observations
from hotdog_env.records.reading import read_records
from hotdog_env.render.text import YOU
from hotdog_env.rollout.policy import AgentLike, name_of
from hotdog_env.support.common import Array
from hotdog_env.support.files import StrPath

_MOST_LISTED = 5  # line-ups in an error


class Match(NamedTuple):
    """Who plays what. The first agent is the learner, and the others are its opponents."""

    agents: Sequence[AgentLike]
    rules: Rules

    @property
    def names(self) -> list[str]:
        """What a record calls each agent."""
        return [name_of(agent) for agent in self.agents]

    def bench(self, **options: Any) -> BenchResult:
        """Play it, with these keywords of `bench`."""
        return bench(self.agents, self.rules, len(self.agents), **options)

    def holds(self, game: GameRecord) -> bool:
        """Whether these agents played the game, in any order of the seats, by these rules."""
        return game.rules == self.rules and sorted(game.seats) == sorted(self.names)

    def games_in(self, record: StrPath) -> Iterator[GameRecord]:
        """Those of a record that it `holds`."""
        return filter(self.holds, read_records(record))


def match_in(record: StrPath, agents: Sequence[AgentLike] | None, rules: Rules | None) -> Match:
    """The one match of a record that fits the agents and the rules, as far as they are given."""
    recorded: dict[object, Match] = {}
    for game in read_records(record):
        person_first = sorted(game.seats, key=lambda name: name != YOU)
        recorded.setdefault((game.rules, *sorted(game.seats)), Match(person_first, game.rules))
    names = None if agents is None else sorted(map(name_of, agents))
    fitting = [
        match
        for match in recorded.values()
        if rules in (None, match.rules) and names in (None, sorted(match.names))
    ]
    if len(fitting) == 1:
        return Match(agents or fitting[0].agents, fitting[0].rules)
    if fitting:
        raise HotDogError(
            f"{record} holds several kinds of game, so choose one with agents= and rules=: "
            f"{_listed(fitting)}"
        )
    raise HotDogError(f"{record} holds no such games: it has {_listed([*recorded.values()])}")


def _listed(matches: list[Match]) -> str:
    words = [f"{match.names} under {label(match.rules)}" for match in matches[:_MOST_LISTED]]
    if len(matches) > _MOST_LISTED:
        words.append(f"and {len(matches) - _MOST_LISTED} more")
    return "; ".join(words) or "none at all"


NO_DEAL = -1


class Episode(NamedTuple):
    """One seat's decisions in one game."""

    game: GameRecord
    seat: int
    observations: Array  # (decisions + 1, features), as agents are shown them; the last is the end
    masks: Array  # (decisions + 1, 5)
    actions: Array  # (decisions,)


def episodes_of(game: GameRecord, learner: str) -> Iterator[Episode]:
    """One for each seat that the agent of this name holds, unless it never has a decision there."""
    arrays = game.arrays()
    final_observations, final_masks = last_observations(game)
    for seat, name in enumerate(game.seats):
        asked = arrays["masks"][:, seat, DRAW:].any(axis=1)  # an idle seat may only pass, with STOP
        if name == learner and asked.any():
            observations = np.vstack(
                [arrays["observations"][asked, seat], final_observations[seat]]
            )
            masks = np.vstack([arrays["masks"][asked, seat], final_masks[seat]])
            yield Episode(game, seat, observations, masks, arrays["actions"][asked, seat])


def as_buffer(episode: Episode, labels: dict[str, Array], flat: bool) -> EpisodeBuffer:
    """An episode as Minari stores it. Like the observations, each info has a row for the end too.

    `labels` are more infos, each (decisions, 5). If `flat`, the mask is among the infos too.
    """
    game = episode.game
    decisions = len(episode.actions)
    vectors = episode.observations
    infos = {
        "seat": np.full(decisions + 1, episode.seat),
        "deal": np.full(decisions + 1, NO_DEAL if game.deal is None else game.deal),
    }
    for name, rows in labels.items():
        infos[name] = np.pad(rows, [(0, 1), (0, 0)], constant_values=np.nan)
    if flat:
        infos["action_mask"] = episode.masks
    has_won = [seat == game.winner for seat in range(len(game.seats))]
    is_last = np.arange(decisions) == decisions - 1
    masks = episode.masks.view(np.uint8)
    return EpisodeBuffer(
        observations=vectors if flat else {"observation": vectors, "action_mask": masks},
        actions=episode.actions,
        rewards=np.where(is_last, expected_return(has_won, episode.seat), 0.0),
        terminations=is_last & (game.winner is not None),
        truncations=is_last & (game.winner is None),
        infos=infos,
    )
