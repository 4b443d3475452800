"""The method `exact`: from agents to their strategies, and from those to values and responses."""

import contextlib
import functools
import statistics

import numpy as np

from hotdog_agents.judge.findings import Findings
from hotdog_agents.judge.methods import Seating
from hotdog_agents.judge.strategies import strategy_of
from hotdog_agents.policies.identity import may_resume, work_key
from hotdog_agents.policies.mixture import text_policies
from hotdog_agents.policies.table import MAX_TABLE_SETS, TablePolicy
from hotdog_agents.solver.exact.profile import Profile
from hotdog_agents.solver.exact.values import RaceValues, check_within_limit, games_of, of_seat
from hotdog_agents.solver.model.race_pass import MAX_THREADS
from hotdog_agents.solver.model.size import EXACT_PRECISION, GameSize, chance_of_limit
from hotdog_agents.solver.storage import checkpoints
from hotdog_env.game.rules import as_dict
from hotdog_env.observation.layout import Layout
from hotdog_env.support.common import Array, Progress

RESPONSE_NAME = "best response"
FEWEST_SETS_TO_KEEP = 200_000  # a smaller game is sooner judged again than kept in a checkpoint
MAX_REMEMBERED = 8192  # positions of a response; `poker` has 5,832 at three players, of 48 kB each


def profile_of(seating: Seating) -> Profile:
    """The agents' strategies. An agent that holds several seats is asked once for them all."""
    game = Layout(seating.rules, seating.num_players)
    distinct = {
        id(agent): (agent, name) for agent, name in zip(seating.agents, seating.names, strict=True)
    }
    strategies = {key: strategy_of(agent, name, game) for key, (agent, name) in distinct.items()}
    return Profile([strategies[id(agent)] for agent in seating.agents], seating.rules)


def race_values(
    seating: Seating,
    progress: Progress,
    resume: bool | None,
    *,
    responses: bool,
    transitions: bool = False,
) -> RaceValues:
    """Solve the race of these agents, going on from what an interrupted call has left.

    `resume` is that of `exploit`, and the rest of the arguments are those of `RaceValues`.
    """
    rules, seats = seating.rules, seating.num_players
    moves = responses and fits_in_a_table(seating)
    values = RaceValues(
        profile_of(seating), responses=responses, moves=moves, transitions=transitions
    )

    work = None
    if rules.kennel > 1 and GameSize.of(rules).information_sets(seats) >= FEWEST_SETS_TO_KEEP:
        work = [as_dict(rules), list(map(work_key, seating.agents, seating.names))]
    with contextlib.ExitStack() as stack:
        for policy in text_policies(seating.agents):
            stack.enter_context(policy.expecting(_most_questions(values.profile), progress))
        arrays = values.tables._asdict()
        saving = checkpoints(work, arrays, progress, may_resume(seating.agents, resume))
        # A model is asked from this thread, so that Ctrl-C need not wait for its server.
        threads = 1 if text_policies(seating.agents) else MAX_THREADS
        values.solve("Asking the agent", stack.enter_context(saving), threads=threads)
    return values


def chances_within_limit(values: RaceValues, progress: Progress) -> tuple[float, ...]:
    """Each seat's chance to win when all keep to the profile, with the limit on rounds."""
    if _may_reach_limit(values, responding=False):
        return games_of(values.profile, progress)[0].win_chances
    return values.from_the_start(values.tables.own)


def exact_findings(values: RaceValues, progress: Progress) -> Findings:
    """What each seat gains by its best response, in a race that was solved with `responses`.

    Raises:
        HotDogError: If the limit on rounds takes wins from a response. What is best would then
            depend on the number of the round, which no observation shows.
    """
    profile = values.profile
    seats = profile.num_players
    chances = chances_within_limit(values, progress)

    by_seat = []
    for seat, best in enumerate(values.from_the_start(values.tables.best)):
        response = _best_response(values, seat)
        if seat < len(values.tables.best) and _may_reach_limit(values, responding=True):
            strategies = [*profile.strategies[:seat], response, *profile.strategies[seat + 1 :]]
            games, unlimited = games_of(Profile(strategies, profile.rules), progress)
            check_within_limit(
                games.win_chances[seat], unlimited[seat], profile.rules, "the best response's"
            )
        gain = best - (1 / seats if profile.symmetric else chances[seat])
        by_seat.append(Findings(gain, gain, response, gain))

    gain = statistics.fmean(each.gain for each in by_seat)
    strongest = max(by_seat, key=lambda each: each.gain).response
    return Findings(gain, gain, strongest, gain, seats=tuple(by_seat), win_chances=chances)


def fits_in_a_table(seating: Seating) -> bool:
    """Whether a best response is small enough to be kept whole."""
    return GameSize.of(seating.rules).information_sets(seating.num_players) <= MAX_TABLE_SETS


def _may_reach_limit(values: RaceValues, responding: bool) -> bool:
    all_bust = float(values.tables.all_bust[..., int(responding)].max())
    return (
        chance_of_limit(values.profile.rules, values.profile.num_players, all_bust)
        > EXACT_PRECISION
    )


def _most_questions(profile: Profile) -> int:
    """The most choices that an agent can be asked to make."""
    seats = profile.num_players
    faces = profile.race.faces
    with_a_pick = int((faces[:, 0] != faces[:, 1]).sum())
    at_a_roller = len(faces) * int(profile.sets.graph.may_stop.sum()) + with_a_pick * seats
    return int(profile.rules.kennel**seats * seats * at_a_roller)


def _best_response(values: RaceValues, seat: int) -> TablePolicy:
    if not len(values.tables.moves):
        return _AskingResponse(values, seat)
    profile = values.profile
    return TablePolicy(
        profile.rules, profile.num_players, of_seat(values.tables.moves, seat), RESPONSE_NAME
    )


class _AskingResponse(TablePolicy):
    """A response too large to keep. It asks the agents again, when play first gets somewhere."""

    def __init__(self, values: RaceValues, seat: int) -> None:
        profile = values.profile
        super().__init__(profile.rules, profile.num_players, np.empty(0, np.uint8), RESPONSE_NAME)
        self._values = values
        self._seat = seat
        self._remembered = functools.lru_cache(MAX_REMEMBERED)(self._work_out)

    def __reduce__(self) -> tuple[type, tuple[RaceValues, int]]:
        return type(self), (self._values, self._seat)

    def _entries_at(self, spaces: tuple[int, ...]) -> Array:
        return self._remembered(spaces)

    def _entries(self, rounds: Array, columns: Array) -> Array:
        entries = np.empty(len(columns), np.uint8)
        positions, group = np.unique(rounds[:, :-2], axis=0, return_inverse=True)
        for index, spaces in enumerate(positions.tolist()):
            rows = group == index
            entries[rows] = self._remembered(tuple(spaces))[*rounds[rows, -2:].T, columns[rows]]
        return entries

    def _work_out(self, own_spaces: tuple[int, ...]) -> Array:
        spaces = np.roll(own_spaces, self._seat)
        responder = self._values.responder(self._values.profile.play(spaces), self._seat)
        return self._values.best_moves(spaces, self._seat, *responder)[0]
