"""`bench`: the arena's tournament, and on request the judge's verdict on each agent."""

import contextlib
import dataclasses
import functools
import os
from collections.abc import Callable, Sequence
from typing import Any

from hotdog_agents.arena.journal import Journal
from hotdog_agents.arena.lineup import Contest
from hotdog_agents.arena.results import BenchResult, summarise
from hotdog_agents.arena.schedule import (
    DEFAULT_BATCH_SIZE,
    DEFAULT_GAMES,
    MAX_WORKERS,
    Plan,
    Schedule,
    round_robin,
)
from hotdog_agents.arena.statistics import Interval
from hotdog_agents.judge.exploitability import exploit
from hotdog_agents.judge.methods import check_judgeable
from hotdog_agents.outputs import MARK_KEY, OutputError, check_output, mark
from hotdog_agents.parallel.workers import Workers, is_in_turn, start_workers
from hotdog_agents.policies.loading import (
    file_hash,
    game_of,
    load_agent,
    load_agents,
    module_of,
    path_as_agent,
)
from hotdog_agents.policies.mixture import text_policies
from hotdog_agents.policies.networks.value_network import ValueNetwork, load_value_network
from hotdog_agents.solver.model.size import has_value_function
from hotdog_agents.solver.model.value_function import ValueFunction
from hotdog_agents.solver.solution import load_value_function
from hotdog_env.game.rules import Rules, RulesLike
from hotdog_env.records.writing import header_line
from hotdog_env.rollout.policy import AgentLike, AnyPolicy, name_of
from hotdog_env.support.common import Progress, silent
from hotdog_env.support.errors import HotDogError, brief, whole_number
from hotdog_env.support.files import StrPath, atomic_writer


def bench(
    agents: Sequence[AgentLike],
    rules: RulesLike | None = None,
    num_players: int | None = None,
    *,
    against: AgentLike | None = None,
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
    resume: bool | None = None,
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
        rules: A preset's name, the path of a rules file, or a `Rules`. By default the agents' own,
            or else `standard`.
        num_players: The seats at a table, 2 to 4. By default the agents' own, or else 2.
        against: An agent for all the other seats, at whose table each of the `agents` is to play.
            It comes last in the result, with the figures of one of its seats.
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
        runs: Two or more training seeds of one method. Each meets every line-up of the `agents`,
            and none meets another. The result then has their interquartile mean.
        record: A file to write every game to, as JSON Lines. `read_records` reads it.
        overwrite: Let `record` replace any file, and not only an earlier record of `bench`.
        workers: The processes to play in; by default, just one. With `ray`, a private Ray's cores.
        ray: Play on Ray, through `ray_cluster`: at `RAY_ADDRESS`, or else on every core here.
        batch_size: The games that are played at once.
        resume: Whether to go on from the line-ups that an unfinished run has left in the cache
            folder. By default it does for built-in agents, weights and tables. Pass True to say
            that an agent of your own code has not changed.
        allow_other_rules: Let networks try rules that they were not trained on.
        trust_code: Let an agent's file run the code that it names or holds.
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
    if against is not None:
        entrants += _checked_list("against", [against])
    inputs = [rules, *entrants]
    rules, players = game_of(entrants, rules, num_players, allow_other_rules)
    if games is not None and precision is not None:
        raise HotDogError("give games or precision, not both")
    if against is not None and (runs or not agents):
        raise HotDogError("against goes with one or more agents, and not with runs")

    if against is None:
        line_ups = round_robin(len(runs), len(agents), players)
    else:
        line_ups = [(agent, *[len(agents)] * (players - 1)) for agent in range(len(agents))]
    plan = Plan(line_ups, DEFAULT_GAMES if games is None else games, precision, batch_size)
    seed = whole_number("seed", seed, 0)
    if workers is not None:
        workers = whole_number("workers", workers, 1, MAX_WORKERS)
    if record is not None:
        check_output(record, inputs, "bench-record", overwrite)

    # Solving and loading can be slow, so they come after the checks.
    policies = load_agents(entrants, rules, players, progress, allow_other_rules, trust_code)
    names = [name_of(agent) for agent in entrants]
    hashes = [file_hash(agent, rules, players) for agent in entrants]
    if exploitability:
        for policy, name in zip(policies, names, strict=True):
            check_judgeable(policy, name, rules, players)
    luck = _luck_values(rules, players, progress) if remove_luck else None
    contest = Contest(
        policies, names, rules, players, seed, bool(fixed_seats), record is not None, luck
    )

    with contextlib.closing(Journal(contest, resume)) as journal:
        with _start_workers(contest, entrants, workers, ray, allow_other_rules) as started:
            schedule = Schedule(plan, contest, started.in_order, journal, progress)
            schedule.play()
        result = summarise(contest, hashes, schedule.tallies, len(runs))
        if record is not None:
            try:
                with atomic_writer(record) as file:
                    file.write(_record_header(result).encode())
                    journal.copy_games(schedule.jobs, file)
                    check_output(record, (), "bench-record", overwrite)  # for a file come meanwhile
            except HotDogError as error:
                raise OutputError(str(error), result) from None
        if exploitability:
            result = _with_exploitability(result, contest, progress)
        journal.forget(schedule.jobs)  # only now, so that no failure makes it play again
    return result


def _luck_values(rules: Rules, players: int, progress: Progress) -> ValueFunction | ValueNetwork:
    if has_value_function(rules, players):
        return load_value_function(rules, progress)
    return load_value_network(rules, players, progress)


@dataclasses.dataclass(frozen=True)
class _LoadedOnArrival:
    """Travels to a worker process as the name of a user's agent, which may not be picklable."""

    load: Callable[[], AnyPolicy]

    def __reduce__(self) -> tuple[Any, ...]:
        return self.load, ()


def _start_workers(
    contest: Contest,
    agents: Sequence[AgentLike],
    count: int | None,
    ray: bool,
    allow_other_rules: bool,
) -> contextlib.AbstractContextManager[Workers]:
    """A process imports a user's module for itself. Ray's workers may lack it, and are sent it."""
    if text_policies(contest.policies) and not is_in_turn(count, ray):
        raise HotDogError(
            "a language model cannot play in workers, where each would ask it again and count its "
            "own calls: leave out --workers and --ray"
        )
    modules = [module_of(agent) for agent in agents]
    if ray or is_in_turn(count, ray):
        return start_workers(contest.play, count, ray, filter(None, modules))

    load = functools.partial(
        load_agent,
        rules=contest.rules,
        num_players=contest.players,
        allow_other_rules=allow_other_rules,
    )
    by_name: dict[Any, Any] = {
        agent: _LoadedOnArrival(functools.partial(load, agent))
        for agent, module in zip(agents, modules, strict=True)
        if module
    }
    policies = [
        by_name[agent] if module else policy
        for agent, module, policy in zip(agents, modules, contest.policies, strict=True)
    ]
    return start_workers(dataclasses.replace(contest, policies=policies).play, count, ray)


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


def _record_header(result: BenchResult) -> str:
    agents = [{"name": agent.name, "sha256": agent.sha256} for agent in result.agents]
    details = {"seed": result.seed, "agents": agents, "versions": result.versions}
    return header_line(result.rules, result.num_players, details | {MARK_KEY: mark("bench-record")})
