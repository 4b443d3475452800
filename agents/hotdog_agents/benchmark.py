"""`bench`: the arena's tournament, and on request the judge's verdict on each agent."""

import dataclasses
import os
from collections.abc import Sequence

from hotdog_agents.arena.contest import Contest
from hotdog_agents.arena.results import BenchResult
from hotdog_agents.arena.schedule import DEFAULT_BATCH_SIZE, DEFAULT_GAMES, Plan
from hotdog_agents.arena.statistics import Interval
from hotdog_agents.arena.tournament import play_tournament
from hotdog_agents.judge.exploitability import exploit
from hotdog_agents.judge.methods import check_judgeable
from hotdog_agents.outputs import check_output
from hotdog_agents.policies.loading import path_as_agent, value_function_for
from hotdog_agents.policies.networks.value_network import load_value_network
from hotdog_agents.policies.trust import trusting_code
from hotdog_agents.solver.loading import load_value_function
from hotdog_agents.solver.model.size import is_solvable
from hotdog_env.game.rules import Rules, RulesLike, check_players
from hotdog_env.rollout.policy import AgentLike, name_of
from hotdog_env.support.checks import whole_number
from hotdog_env.support.errors import HotDogError, brief
from hotdog_env.support.files import StrPath
from hotdog_env.support.progress import Progress, silent


def bench(
    agents: Sequence[AgentLike],
    rules: RulesLike = "standard",
    num_players: int = 2,
    *,
    games: int | None = None,
    precision: float | None = None,
    seed: int = 0,
    fixed_seats: bool = False,
    remove_luck: bool = False,
    exploitability: bool = False,
    runs: Sequence[AgentLike] = (),
    record: StrPath | None = None,
    overwrite: bool = False,
    workers: int | None = None,
    ray: bool = False,
    batch_size: int = DEFAULT_BATCH_SIZE,
    resume: bool = True,
    allow_other_rules: bool = False,
    trust_code: bool = False,
    progress: Progress = silent,
) -> BenchResult:
    """Play agents against each other, and give their win rates and ratings with 95% intervals.

    As many agents as players make one line-up; more make a round robin of every line-up. Each
    seed's dice and coins are played in every order of the seats. The result depends on `seed`, and
    not on `workers`, `ray` or `batch_size`.

    Example:
        >>> result = bench(["odds", "threshold:6"], games=2000)
        >>> result.agents[0].low > 0.5
        True

    Args:
        agents: A list of up to 64 names, paths or policies, as `load_agent` takes them.
        rules: A preset's name, the path of a rules file, or a `Rules`.
        num_players: The seats at a table, 2 to 4.
        games: For each line-up, rounded up to fill all seat orders. 10,000 unless this or
            `precision` is given.
        precision: Instead, play until no win rate's interval reaches farther than this from it.
        seed: Of the dice, the coins and the agents' mixing.
        fixed_seats: Keep the agents in the order given.
        remove_luck: Correct the win rates for luck. The means stay the same, and the intervals
            shrink. Where the solver does not apply it uses learned values, which for rules other
            than the presets are trained at the first call, with the extra `[train]`.
        exploitability: Also judge each agent, as `exploit` does. With more than two players that
            needs hidden coins and no refill.
        runs: Two or more training seeds of one method. Each meets every line-up of `agents`, and
            none meets another. The result then has their interquartile mean.
        record: A file to write every game to, as JSON Lines. `read_records` reads it.
        overwrite: Let `record` replace any file, and not only an earlier record of `bench`.
        workers: The processes to play in; by default, just this one.
            With `ray`, a private Ray's cores.
        ray: Play on Ray: see `ray_cluster`.
        batch_size: The games that are played at once.
        resume: Go on from the line-ups that an unfinished run has left in the cache folder.
        allow_other_rules: Let networks try rules that they were not trained on.
        trust_code: As for `load_agent`.
        progress: Called now and then as `progress(what, done, total)`.

    Returns:
        The results, with the `runs` first and then the `agents`, each in the order given.

    Raises:
        HotDogError: An argument is out of range, an agent cannot be loaded or judged, an agent
            raises or returns no distribution over the legal actions, or `record` cannot be written
            or would replace a file of another kind. If the record fails only once
            the games are played, the error has their `result`.
    """
    entrants = [*_checked_list("runs", runs), *_checked_list("agents", agents)]
    inputs = [rules, *entrants]
    rules = Rules.load(rules)
    players = check_players(num_players)
    if games is not None and precision is not None:
        raise HotDogError("give games or precision, not both")
    games = DEFAULT_GAMES if games is None else games
    table = len(runs), len(agents), players, bool(fixed_seats)
    plan = Plan(*table, games, precision, batch_size, workers, ray, resume)
    seed = whole_number("seed", seed, 0)
    if record is not None:
        check_output(record, inputs, "bench-record", overwrite)

    # Solving and loading can be slow, so they come after the checks.
    value_function = value_function_for(entrants, rules, players, progress)
    if remove_luck and is_solvable(rules, players):
        value_function = load_value_function(rules, progress)
    contest = Contest(
        agents=entrants,
        names=[name_of(agent) for agent in entrants],
        rules=rules,
        players=players,
        seed=seed,
        fixed_seats=bool(fixed_seats),
        remove_luck=bool(remove_luck),
        record=record is not None,
        allow_other_rules=bool(allow_other_rules),
        value_function=value_function,
    )
    with trusting_code(trust_code):
        policies = contest.policies
    if remove_luck and value_function is None:
        contest.value_network = load_value_network(rules, players, progress)
    if exploitability:  # refuse before the games, not after them
        for policy, name in zip(policies, contest.names, strict=True):
            check_judgeable(policy, name, rules, players)

    def finish(result: BenchResult) -> BenchResult:
        return _with_exploitability(result, contest, progress) if exploitability else result

    return play_tournament(contest, plan, record, overwrite, finish, progress)


def _checked_list(name: str, agents: object) -> list[AgentLike]:
    """A lone name is a sequence too, but of letters."""
    if not isinstance(agents, list | tuple):
        raise HotDogError(f"{name} must be a list of agents, not {brief(agents)}")
    return [path_as_agent(agent) if isinstance(agent, os.PathLike) else agent for agent in agents]


def _with_exploitability(result: BenchResult, contest: Contest, progress: Progress) -> BenchResult:
    judged = []
    for agent, policy in zip(result.agents, contest.policies, strict=True):
        method = "exact" if contest.players > 2 else "auto"  # never a lower bound alone
        found = exploit(policy, contest.rules, contest.players, method=method, progress=progress)
        if found.interrupted:
            raise KeyboardInterrupt
        bounds = Interval(found.exploitability, found.lower, found.upper)
        judged.append(dataclasses.replace(agent, exploitability=bounds))
    return dataclasses.replace(result, agents=judged)
