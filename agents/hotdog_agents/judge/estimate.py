"""`estimate_exploitability`: a guess in seconds, where the exact figure takes minutes.

Suppose that the responder exploits the agent in one round only, and that both play perfectly after
it. What it gains there over perfect play is the agent's *regret* in that round, and needs the graph
of that round alone. To first order, exploitability is the sum of those regrets over a game.

The sum is estimated by importance sampling, from rounds that are evenly spread by how often they
are played times what is at stake in them. For example, if the sampled rounds give away 1% of their
stakes on average, and a game's rounds have stakes of 2 in all, the sum is 0.02.
"""

import math

import numpy as np
from scipy.special import ndtr

from hotdog_agents.judge.admission import load_judgeable
from hotdog_agents.judge.exploitability import GAME_VALUE
from hotdog_agents.judge.graph import bounds_needed
from hotdog_agents.judge.importance import round_payoffs, round_visits
from hotdog_agents.judge.nodes import describe_rounds
from hotdog_agents.judge.oracle import Oracle
from hotdog_agents.judge.response import ask_about
from hotdog_agents.solver import (
    GameSize,
    ValueFunction,
    for_player,
    load_value_function,
    rollers_first,
    stakes_of,
    two_player_rules,
)
from hotdog_env.game import RulesLike
from hotdog_env.rollout import AgentLike, name_of
from hotdog_env.support import Array, real_number

MAX_SAMPLED_ROUNDS = 10_000
ROUNDS_PER_GRAPH = 25  # about as many as the exact judge grows at once, so that memory is alike
ESTIMATE_CUTOFF = 3e-6  # with refill: the chance of a position that is too rare to ask about


def estimate_exploitability(
    agent: AgentLike, rules: RulesLike = "standard", *, rounds: int = 100
) -> float:
    """A quick guess at `exploit(agent, rules).exploitability`, for watching a training run.

    It is a first-order estimate from a fixed sample of rounds, with no bound on its error. So it
    suits comparing checkpoints of one run, and not publishing.

    Args:
        agent: A two-player policy without memory, or anything else that `load_agent` takes.
        rules: A `Rules`, a preset's name, or the path of a rules file. Rules that are not a preset
            are solved at the first call.
        rounds: How many rounds to sample, from 1 to 10,000. The time grows in step.

    Returns:
        A number from 0 to 0.5. The same arguments give the same number.

    Raises:
        HotDogError: If `rounds` is out of range, or the rules cannot be solved; or if the agent
            cannot be loaded, has memory, raises, or returns anything but a distribution over the
            legal actions.
    """
    game = two_player_rules(rules, 2, "exploitability")
    oracle = Oracle(GameSize.of(game), load_judgeable(agent, game), name_of(agent))
    sample_size = int(real_number("rounds", rounds, 1, MAX_SAMPLED_ROUNDS))
    regret = _total_regret(oracle, load_value_function(game), sample_size)
    # Large regrets do not add up, since a game can be lost only once. Treat the race as a random
    # walk with drift: the normal distribution function, scaled to have slope 1 at no regret.
    win_rate = ndtr(max(regret, 0.0) * math.sqrt(2 * math.pi))
    return float(win_rate - GAME_VALUE)


def _total_regret(oracle: Oracle, value_function: ValueFunction, sample_size: int) -> float:
    """The agent's regret, summed over the rounds of a game, as estimated from a sample of them."""
    race = oracle.race
    stakes = stakes_of(round_payoffs(race, value_function.continuations))
    cumulative = np.cumsum(round_visits(race) * stakes)
    total_stakes = cumulative[-1]
    quantiles = (np.arange(sample_size) + 0.5) / sample_size
    sample = np.searchsorted(cumulative, quantiles * total_stakes)

    regret = 0.0
    for part in np.array_split(sample, math.ceil(sample_size / ROUNDS_PER_GRAPH)):
        index = np.unravel_index(part, stakes.shape)
        shares = _regrets(oracle, value_function, describe_rounds(race, *index)) / stakes[index]
        regret += float(np.sum(shares)) * total_stakes / sample_size
    return regret


def _regrets(oracle: Oracle, value_function: ValueFunction, rounds: Array) -> Array:
    """(rounds,): what the best response gains over perfect play within each round."""
    payoffs = oracle.payoffs(rounds, value_function.continuations)
    cutoff = 0.0 if oracle.size.finite else ESTIMATE_CUTOFF
    graph = ask_about(oracle, rounds, np.ones(len(rounds)), cutoff)
    bounds = [graph.solve(payoffs, bound).values for bound in bounds_needed(oracle)]

    rolling = rounds["rolling"]
    roller, other = rollers_first(rounds["spaces"].astype(np.int64), rolling).T
    numbers = value_function.round_number(roller, other, rounds["roll"])
    perfect = for_player(value_function.opening_values(numbers), rolling)
    regrets: Array = np.mean(bounds, axis=0) - perfect
    return regrets
