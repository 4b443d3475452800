"""Running the exact method: its progress, its checkpoints, and whether it fits in the time."""

import contextlib
import warnings

from hotdog_agents.judge.exact.checkpoints import checkpoints
from hotdog_agents.judge.exact.profile import Profile
from hotdog_agents.judge.exact.race import RaceValues
from hotdog_agents.policies.mixture import text_policies
from hotdog_agents.solver.model.sweeps import num_solver_threads
from hotdog_env.game.rules import Rules
from hotdog_env.support.progress import Progress

SECONDS_TO_MEASURE = 2.0  # of work on positions, before their pace is believed
# Games of this many times the mean length are common enough to bear on a figure.
LONG_GAME = 4


class TooSlowError(Exception):
    """The work would take these seconds, which is more than it has. It never reaches a user."""


def run(values: RaceValues, progress: Progress, resume: bool, within: float | None = None) -> None:
    """Solve a race.

    Args:
        values: What to solve.
        progress: Told of the positions that are done.
        resume: Whether to go on from what an interrupted run has left in the cache folder.
        within: If given, the seconds that the work may be expected to take.

    Raises:
        TooSlowError: After a few seconds, if it is expected to take longer.
    """
    timed: list[float] = []
    with contextlib.ExitStack() as stack:
        for policy in text_policies(values.profile.agents):
            stack.enter_context(policy.expecting(_questions(values.profile), progress))
        save = stack.enter_context(checkpoints(values, resume))
        steps = stack.enter_context(contextlib.closing(values.solve()))
        for step, (done, total, seconds) in enumerate(steps):
            progress("Asking the agent", done, total)
            save()
            if within is None or step < 2:  # the first position's time may include compiling
                continue
            timed.append(seconds)
            if sum(timed) >= SECONDS_TO_MEASURE:
                expected = sum(timed) / len(timed) * (total - done) / num_solver_threads()
                if expected > within:
                    raise TooSlowError(expected)
                within = None


def _questions(profile: Profile) -> int:
    """The most choices that an agent can be asked to make."""
    seats = profile.num_players
    faces = profile.race.faces
    with_a_pick = int((faces[:, 0] != faces[:, 1]).sum())
    at_a_roller = len(faces) * int(profile.sets.graph.may_stop.sum()) + with_a_pick * seats
    return int(profile.rules.kennel**seats * seats * at_a_roller)


def warn_if_games_are_long(mean_rounds: float, rules: Rules) -> None:
    """Tell the user if these agents' games come near the limit on rounds, which is left out."""
    if LONG_GAME * mean_rounds > rules.max_rounds:
        warnings.warn(
            f"these agents' games last {mean_rounds:.3g} rounds on average, or for ever, and the "
            f"figures are for the game without its limit of max_rounds = {rules.max_rounds}. A "
            "game that never ends is nobody's win",
            stacklevel=3,
        )
