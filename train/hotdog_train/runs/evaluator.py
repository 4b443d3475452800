"""Measuring an agent as it trains: on the same games each time, so that luck bends no curve."""

import math
import time

from hotdog_agents import estimate_exploitability, exploit, load_agent
from hotdog_agents.arena.lineup import LineUp
from hotdog_agents.judge.methods import exact_seconds
from hotdog_agents.solver.exact.equilibrium import read_equilibrium
from hotdog_agents.solver.model.size import GameSize, has_value_function, limit_bears
from hotdog_agents.solver.storage import SHIPPED, cache_folder
from hotdog_env import HotDogError
from hotdog_env.game.rules import PRESETS, label, without_round_limit
from hotdog_env.rollout.policy import AnyPolicy, has_memory, name_of
from hotdog_env.support.common import Progress
from hotdog_train.runs.metrics import LOWER_ONLY, Row
from hotdog_train.runs.train_settings import TrainSettings
from hotdog_train.settings import SELF

GAMES = 2000  # for a win rate within about two points
SEED = 2**63  # beyond any seed of a run
JUDGING_SHARE = 0.05  # of the run's time, unless `eval_every` asks for every point
# Exploitability is tracked unasked in runs at least this long, and games at most this large.
JUDGED_FROM_MINUTES = 1
JUDGED_FROM_STEPS = 5_000_000
SMALL_GAME = 5e7  # pairs of hands, times rounds
QUICK_SECONDS = 15  # for the exact judge, at three or four players
GUARDING_ROUNDS = 300  # of the quick estimate, where there is no exact figure
GUARDING_SECONDS = 120  # for it to tell whether a run has improved on its start


class Evaluator:
    """Gives an agent's win rate and, where that is quick, its exploitability: exact, or estimated.

    Attributes:
        rival: The name of the agent that the win rate is against: the first fixed opponent, or
            else `odds`.
        judges: Whether exploitability is tracked.
        guards_start: Whether it is self-play from `init`, and can be kept from ending worse.
        is_exact: Whether that is exact. At two players the first measurement shows it.
    """

    def __init__(self, settings: TrainSettings, learner_has_memory: bool) -> None:
        game = settings.rules, settings.num_players
        fixed = (settings.load_agent(agent) for agent in settings.opponents if agent != SELF)
        # An agent with memory is busy remembering the games of the training.
        memoryless = (policy for policy in fixed if not has_memory(policy))
        self._rival = next(memoryless, None) or load_agent("odds", *game)
        self._settings = settings
        self._name = settings.algorithm
        self._judging_seconds = 0.0
        self.rival = name_of(self._rival)
        is_worth_it = not (learner_has_memory or settings.variants) and _is_worth_judging(settings)
        self.judges = is_worth_it if settings.judge is None else settings.judge
        self.is_exact = settings.num_players > 2
        goes_on = settings.init is not None and SELF in settings.opponents
        is_quickly_exact = (exact_seconds(*game) or math.inf) <= GUARDING_SECONDS
        can_tell = is_quickly_exact or has_value_function(*game)
        self.guards_start = goes_on and can_tell and not (learner_has_memory or limit_bears(*game))
        if self.judges and self.is_exact and exact_seconds(*game) is None:
            raise HotDogError(
                "judge needs two players, or else hidden coins, no refill and a game that is small "
                "enough for the exact judge"
            )
        if self.judges and learner_has_memory:
            raise HotDogError("judge needs an agent without memory. Judge this one by compare")

    def description(self) -> dict[str, str]:
        """What the measured columns mean, for the run's settings file."""
        return {"rival": self.rival, "exploitability": "exact" if self.is_exact else "estimate"}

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
            row |= self._exploitability(agent)
            if seconds:  # the first may have had to compile
                self._judging_seconds += time.monotonic() - began
        return row

    def _exploitability(self, agent: AnyPolicy) -> Row:
        rules, players = self._settings.rules, self._settings.num_players
        if players > 2:
            found = exploit(agent, rules, players, method="exact")
            return {"exploitability": found.exploitability, "exploitability_error": 0.0}
        estimate = estimate_exploitability(agent, rules)
        self.is_exact = estimate.exact
        row = {"exploitability": float(estimate), "exploitability_error": estimate.standard_error}
        return row | {LOWER_ONLY: 1.0} if estimate.lower_only else row

    def verdict(self, agent: AnyPolicy, progress: Progress) -> float:
        """The exploitability by which a start is guarded: exact, or else the quick estimate."""
        game = self._settings.rules, self._settings.num_players
        if (exact_seconds(*game) or math.inf) <= GUARDING_SECONDS:
            return exploit(agent, *game, method="exact", progress=progress).exploitability
        return float(estimate_exploitability(agent, game[0], rounds=GUARDING_ROUNDS))

    def baseline(self) -> float | None:
        """The exploitability of `optimal` at three or four players, if its solution is stored."""
        game = without_round_limit(self._settings.rules), self._settings.num_players
        if self._settings.num_players == 2 or not self.judges:
            return None
        stored = (read_equilibrium(folder, *game) for folder in (SHIPPED, cache_folder()))
        return next((each.exploitability for each in stored if each), None)

    def strength(self, row: Row) -> float:
        """How good a row's agent is, for choosing the best."""
        return -row.get("exploitability", math.inf) if self.judges else row["win_rate"]

    def summary(self, rows: list[Row]) -> str:
        """The latest row, for the progress bar. It never shows a figure from an earlier one."""
        latest = rows[-1]
        wins = f"wins {latest['win_rate']:.1%} against {self.rival}"
        words = f"At {latest['steps']:,.0f} steps: {self._name} {wins}"
        if "exploitability" not in latest:
            return words
        figure = f"{latest['exploitability']:.4f}"
        if LOWER_ONLY in latest:
            figure = f"~{figure} or more"
        elif not self.is_exact:
            figure = f"~{figure} ±{latest.get('exploitability_error', math.nan):.4f}"
        return f"{words}, exploitability {figure}"


def _is_worth_judging(settings: TrainSettings) -> bool:
    if settings.num_players > 2:
        seconds = exact_seconds(settings.rules, settings.num_players) or math.inf
        is_quick = seconds <= QUICK_SECONDS
    else:
        size = GameSize.of(settings.rules)
        is_preset = label(without_round_limit(settings.rules)) in PRESETS
        is_quick = is_preset or (size.finite and size.pairs * size.rounds < SMALL_GAME)
    if not is_quick or limit_bears(settings.rules, settings.num_players):
        return False
    minutes, steps = settings.minutes or 0, settings.steps or 0
    is_long = minutes >= JUDGED_FROM_MINUTES or steps >= JUDGED_FROM_STEPS
    return settings.eval_every is not None or (is_long and SELF in settings.opponents)
