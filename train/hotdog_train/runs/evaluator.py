"""Measuring an agent as it trains: on the same games each time, so that luck bends no curve."""

import math
import time

from hotdog_agents import estimate_exploitability, load_agent
from hotdog_agents.arena import LineUp
from hotdog_agents.solver import GameSize
from hotdog_env.game import PRESETS, label, without_round_limit
from hotdog_env.rollout import AnyPolicy, has_memory, name_of
from hotdog_env.support import HotDogError
from hotdog_train.runs.metrics import Row
from hotdog_train.runs.train_settings import TrainSettings
from hotdog_train.settings import SELF

GAMES = 2000  # for a win rate within about two points
SEED = 2**63  # beyond any seed of a run
JUDGING_SHARE = 0.05  # of the run's time, unless `eval_every` asks for every point
# Exploitability is tracked unasked in runs at least this long, and games at most this large.
JUDGED_FROM_MINUTES = 1
JUDGED_FROM_STEPS = 5_000_000
SMALL_GAME = 5e7  # pairs of hands, times rounds


class Evaluator:
    """Gives an agent's win rate and, where that is quick, an estimate of its exploitability.

    Attributes:
        rival: The name of the agent that the win rate is against: the first fixed opponent, or
            else `odds`.
        judges: Whether exploitability is tracked.
    """

    def __init__(self, settings: TrainSettings, learner_has_memory: bool) -> None:
        game = settings.rules, settings.num_players
        fixed = (load_agent(agent, *game) for agent in settings.opponents if agent != SELF)
        # An agent with memory is busy remembering the games of the training.
        memoryless = (policy for policy in fixed if not has_memory(policy))
        self._rival = next(memoryless, None) or load_agent("odds", *game)
        self._settings = settings
        self._name = settings.algorithm
        self._judging_seconds = 0.0
        self.rival = name_of(self._rival)
        is_worth_it = not learner_has_memory and _is_worth_judging(settings)
        self.judges = is_worth_it if settings.judge is None else settings.judge
        if self.judges and settings.num_players != 2:
            raise HotDogError(f"judge needs two players, not {settings.num_players}")
        if self.judges and learner_has_memory:
            raise HotDogError("judge needs an agent without memory. Judge this one by compare")

    def description(self) -> dict[str, str]:
        """What the measured columns mean, for the run's settings file."""
        return {"rival": self.rival}

    def measure(self, agent: AnyPolicy, seconds: float, last: bool = False) -> Row:
        """Measure the agent of a run that has taken this long, and may be at its end."""
        settings = self._settings
        rivals = settings.num_players - 1
        policies = [agent, *[self._rival] * rivals]
        line_up = LineUp(
            settings.rules, policies, ["the learner", *[self.rival] * rivals], fixed_seats=True
        )
        tally, _ = line_up.play(SEED, 0, range(GAMES))
        row = {"win_rate": tally.wins[0] / tally.games}
        affordable = self._judging_seconds <= JUDGING_SHARE * seconds
        if self.judges and (last or affordable or settings.eval_every is not None):
            began = time.monotonic()
            estimate = estimate_exploitability(agent, settings.rules)
            row["exploitability"] = float(estimate)
            row["exploitability_error"] = estimate.standard_error
            if seconds:  # the first may have had to compile
                self._judging_seconds += time.monotonic() - began
        return row

    def strength(self, row: Row) -> float:
        """How good a row's agent is, for choosing the best."""
        return -row.get("exploitability", math.inf) if self.judges else row["win_rate"]

    def summary(self, rows: list[Row]) -> str:
        """The latest row, for the progress bar. It never shows a figure from an earlier one."""
        latest = rows[-1]
        wins = f"wins {latest['win_rate']:.1%} against {self.rival}"
        words = f"At {latest['steps']:,.0f} steps: {self._name} {wins}"
        if "exploitability" in latest:
            words += f", exploitability ~{latest['exploitability']:.4f}"
        if "exploitability_error" in latest:
            words += f" ±{latest['exploitability_error']:.4f}"
        return words


def _is_worth_judging(settings: TrainSettings) -> bool:
    size = GameSize.of(settings.rules)
    quick_to_solve = size.finite and size.pairs * size.rounds < SMALL_GAME
    shipped_solved = label(without_round_limit(settings.rules)) in PRESETS
    if settings.num_players != 2 or not (quick_to_solve or shipped_solved):
        return False
    is_long = (settings.minutes or 0) >= JUDGED_FROM_MINUTES or (
        settings.steps or 0
    ) >= JUDGED_FROM_STEPS
    return settings.eval_every is not None or (is_long and SELF in settings.opponents)
