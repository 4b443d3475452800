"""`estimate_exploitability`: a guess in a second, where the exact figure takes minutes.

Suppose that the responder exploits the agent in one round only, and that both play perfectly after
it. What it gains there over perfect play is the agent's *regret* in that round, and needs the graph
of that round alone. To first order, exploitability is the sum of those regrets over a game.

The sum is estimated by importance sampling, from rounds that are evenly spread by how often they
are played times what is at stake in them. For example, if the sampled rounds give away 1% of their
stakes on average, and a game's rounds have stakes of 2 in all, the sum is 0.02.

With open coins most of the regret lies in a few of the rounds. So many rounds are sampled, each
thinly, and the responder makes the greedy moves (`importance.py`). That has no upward bias from
noise, and against a network it gains about 98% of what the best moves do.
"""

import math
from typing import Any

import numpy as np
from scipy.special import ndtr

from hotdog_agents.judge.exact import profile_of
from hotdog_agents.judge.findings import GAME_VALUE
from hotdog_agents.judge.methods import Seating, check_judgeable, exact_seconds
from hotdog_agents.judge.sampled.importance import round_payoffs, round_visits, solvers_numbers
from hotdog_agents.judge.sampled.oracle import OpenOracle, Oracle, describe_rounds
from hotdog_agents.judge.sampled.sampled_graph import SampledGraph
from hotdog_agents.judge.strategies import AskedStrategy, Rounds
from hotdog_agents.policies.loading import load_agent
from hotdog_agents.solver.exact.values import RaceValues
from hotdog_agents.solver.hidden.rounds import HiddenRounds
from hotdog_agents.solver.hidden.values import HiddenValueFunction
from hotdog_agents.solver.model.endings import BOTH_BUST, by_places, stakes_of
from hotdog_agents.solver.model.size import check_round_limit
from hotdog_agents.solver.model.transitions import OWN, RIVAL
from hotdog_agents.solver.model.value_function import for_player
from hotdog_agents.solver.solution import load_value_function
from hotdog_env.game.rules import PRESETS, Rules, RulesLike, label, without_round_limit
from hotdog_env.rollout.policy import AgentLike, has_memory, name_of
from hotdog_env.support.common import Array, silent
from hotdog_env.support.errors import HotDogError, real_number

MAX_SAMPLED_ROUNDS = 10_000
HIDDEN_ROUNDS_AT_ONCE = 25  # about as many as the exact judge asks about, so that memory is alike
THIN_ROUNDS_AT_ONCE = 500
THIN_ROUNDS_PER_ROUND = 30  # together they cost about as much as one whole round
THIN_WEIGHT = 12.0  # see `SampledGraph`
# How far the first-order sum is from the exact figure, as a share of it: the root mean square over
# the agents in `benchmarks/judge.py estimate`.
MODEL_ERROR = 0.08
# That holds for the presets, up to this figure. The rounds are weighted as good play under the
# presets meets them, so a weaker agent, or other rules, can give far more than the estimate.
CALIBRATED_BELOW = 0.11
EXACT_WITHIN_SECONDS = 1.5


class Estimate(float):
    """A number with an error bar.

    Attributes:
        standard_error: How far it typically is from the true figure.
        exact: The game is small enough for the exact judge, and this is its figure.
        lower_only: The error bar holds only downward: the true figure may be far higher.
    """

    standard_error: float = 0.0
    exact: bool = False
    lower_only: bool = False

    def __repr__(self) -> str:
        figure = super().__repr__()
        return f"{figure} (only a lower figure)" if self.lower_only else figure


def estimate_exploitability(
    agent: AgentLike, rules: RulesLike = "standard", *, rounds: int = 100
) -> Estimate:
    """A quick guess at `exploit(agent, rules).exploitability`, for watching a training run.

    It is a first-order estimate from a fixed sample of rounds. It has an error bar, but no bounds,
    so it suits watching and choosing, and not publishing. For a weak agent, or rules that are not a
    preset, it is only a lower figure, and says so. Where the exact judge is as quick, that is used.

    Args:
        agent: A two-player policy without memory, or anything else that `load_agent` takes.
        rules: A `Rules`, a preset's name, or the path of a rules file. Rules that are not a preset
            are solved at the first call.
        rounds: The size of the sample, from 1 to 10,000. With open coins 30 times as many are
            sampled, each thinly. The time grows in step.

    Returns:
        A float from 0 to 0.5, with the attributes `standard_error`, `exact` and `lower_only`. The
        same arguments give the same figures.

    Raises:
        HotDogError: If `rounds` is out of range, or the rules cannot be solved; or if the agent
            cannot be loaded, has memory, raises, or returns anything but a distribution over the
            legal actions.
    """
    given = Rules.load(rules)
    game = without_round_limit(given)
    sample_size = int(real_number("rounds", rounds, 1, MAX_SAMPLED_ROUNDS))
    policy = load_agent(agent, game)
    check_judgeable(policy, name_of(agent), game, 2)
    check_round_limit(given, 2)
    if (exact_seconds(game, 2) or math.inf) <= EXACT_WITHIN_SECONDS:
        return _exactly(Seating(given, [policy] * 2, [name_of(agent)] * 2))
    if has_memory(policy):
        raise HotDogError("there is no quick estimate for a mixture: exploit judges it exactly")

    sums = _sampled_sums(Oracle(load_value_function(game), policy, name_of(agent)), sample_size)
    regret = max(float(sums.mean()), 0.0)
    # The sample is evenly spread, so its variance is that between neighbours. One round has none.
    variance = float(np.mean(np.diff(sums) ** 2)) / 2 if len(sums) > 1 else regret**2
    regret_error = math.sqrt(variance / len(sums))
    sampling_error = (_gain(regret + regret_error) - _gain(regret - regret_error)) / 2

    estimate = Estimate(_gain(regret))
    estimate.standard_error = math.hypot(sampling_error, MODEL_ERROR * estimate)
    estimate.lower_only = estimate > CALIBRATED_BELOW or label(game) not in PRESETS
    return estimate


def _exactly(seating: Seating) -> Estimate:
    values = RaceValues(profile_of(seating), responses=True)
    values.solve("", silent)
    estimate = Estimate(values.from_the_start(values.tables.best)[0] - GAME_VALUE)
    estimate.exact = True
    return estimate


def _gain(regret: float) -> float:
    """Large regrets do not add up, since a game can be lost only once.

    The race is taken for a random walk with drift. That gives the normal distribution function,
    scaled to have slope 1 at no regret.
    """
    return float(ndtr(regret * math.sqrt(2 * math.pi))) - GAME_VALUE


def _sampled_sums(oracle: Oracle[Any], size: int) -> Array:
    """(size,): the agent's regret over a whole game, as each sampled round suggests it."""
    race, is_hidden = oracle.race, oracle.solved.rules.hidden
    count = size if is_hidden else size * THIN_ROUNDS_PER_ROUND
    stakes = stakes_of(round_payoffs(race, oracle.solved.continuations))
    cumulative = np.cumsum(round_visits(race) * stakes)
    total_stakes = cumulative[-1]
    quantiles = (np.arange(count) + 0.5) / count
    index = np.unravel_index(np.searchsorted(cumulative, quantiles * total_stakes), stakes.shape)
    at_once = HIDDEN_ROUNDS_AT_ONCE if is_hidden else THIN_ROUNDS_AT_ONCE
    parts = np.array_split(describe_rounds(race, *index), math.ceil(count / at_once))
    if is_hidden:
        strategy = AskedStrategy(oracle.agent, oracle.name, oracle.solved.reader.layout)
        regrets = [_hidden_regrets(oracle, strategy, part) for part in parts]
    else:
        random = np.random.default_rng(0)
        regrets = [_greedy_regrets(oracle, part, random) for part in parts]
    sums: Array = np.concatenate(regrets) / stakes[index] * total_stakes
    return sums


def _greedy_regrets(oracle: OpenOracle, rounds: Array, random: np.random.Generator) -> Array:
    """(rounds,): a sample of what the greedy response gains over perfect play within each."""
    weights = np.full(len(rounds), THIN_WEIGHT)
    graph = SampledGraph(oracle, rounds, weights, random, only_greedy=True)
    payoffs = oracle.payoffs(rounds, oracle.solved.continuations)
    values = graph.low_estimate(payoffs, [ply.greedy for ply in graph.plies]).values
    regrets: Array = values - graph.perfect_values
    return regrets


def _hidden_regrets(
    oracle: Oracle[HiddenValueFunction], strategy: AskedStrategy, rounds: Array
) -> Array:
    """(rounds,): what the best response gains over perfect play within each."""
    payoffs = oracle.payoffs(rounds, oracle.solved.continuations)
    rolling = rounds["rolling"]
    agents_spaces = rounds["spaces"][:, ::-1].astype(np.int64)
    as_it_sees_them = Rounds(
        agents_spaces, np.where(rolling, RIVAL, OWN), rounds["roll"].astype(np.int64)
    )
    both_seats = strategy.stop_chances(as_it_sees_them)[:, None].repeat(2, axis=1)
    played = HiddenRounds(oracle.solved.sets, both_seats, np.where(rolling, OWN, RIVAL))
    values = played.responder(OWN, by_places(payoffs))(payoffs[:, BOTH_BUST]).values
    rollers = oracle.solved.opening_values(solvers_numbers(oracle.solved, rounds))
    regrets: Array = values - for_player(rollers, rolling)
    return regrets
