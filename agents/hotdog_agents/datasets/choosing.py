"""Which games of a record go into a data set: those of one line-up, under one set of rules."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hotdog_env.game.rules import Rules
from hotdog_env.game.stored_rules import label
from hotdog_env.records.game_record import GameRecord
from hotdog_env.records.reading import read_records
from hotdog_env.render.text import YOU
from hotdog_env.rollout.policy import AgentLike, name_of
from hotdog_env.support.errors import HotDogError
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

    def holds(self, game: GameRecord) -> bool:
        """Whether these agents played the game, in any order of the seats, by these rules."""
        return game.rules == self.rules and sorted(game.seats) == sorted(self.names)

    def games_in(self, record: StrPath) -> Iterator[GameRecord]:
        """Those of a record that it `holds`."""
        return filter(self.holds, read_records(record))


def match_in(record: StrPath, agents: Sequence[AgentLike] | None, rules: Rules | None) -> Match:
    """Find the one match of a record that fits the agents and the rules, as far as they are given.

    Raises:
        HotDogError: The record is damaged, or has no such match, or several.
    """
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
