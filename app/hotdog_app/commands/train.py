"""Train an agent, by self-play unless told otherwise."""

import argparse
import shlex
from typing import Any

from rich.table import Table as Grid

from hotdog_agents import AgentResult, bench
from hotdog_agents.console import INTERRUPTED, Parser, note, plain_console
from hotdog_agents.policies.loading import path_as_agent, runs_code
from hotdog_agents.policies.networks.agent_file import metadata_of
from hotdog_app.commands import outputs
from hotdog_app.commands.shared_flags import add_flag, add_keywords
from hotdog_app.reports.tables import format_rate
from hotdog_env import HotDogError
from hotdog_env.game.rules import as_dict
from hotdog_env.support.text import printable
from hotdog_train import Run, train, train_seeds
from hotdog_train.algorithms.choosing import BUILT_IN
from hotdog_train.flags import add_training_flags, training_arguments, typed_setting

BASELINES = ("random", "threshold:6", "threshold:10", "odds")
GAMES = 6000  # against each baseline: about a point of error, and whole deals at 2 to 4 players


def add_flags(parser: Parser) -> None:
    """Add the flags of `hotdog train`."""
    add_training_flags(parser)
    about = (
        "train a run with each of these seeds, into DIR/seed-N; the same command again goes on "
        "with those that are unfinished"
    )
    add_flag(parser, "--seeds N...", about)
    add_keywords(parser, train_seeds, "--workers N", "--ray")


def run(flags: argparse.Namespace) -> int:
    """Train, and score the agent against the baselines. Returns the exit status."""
    if flags.seeds:
        return _run_seeds(flags)
    if flags.workers is not None or flags.ray:
        raise HotDogError("--workers and --ray need --seeds. One run takes more cores by --threads")
    with outputs.working() as progress:
        trained = train(**training_arguments(flags), progress=progress)
    scores = {} if trained.interrupted else _scores(trained)
    if flags.json:
        outputs.print_json(_as_json(trained, scores))
    elif not trained.interrupted:
        _print_words(trained, scores)
    if trained.interrupted:
        command = ["hotdog", "train", "--out", path_as_agent(trained.folder), "--resume"]
        note(f"Stopped and saved. Go on with: {_typed(command, trained)}")
        return INTERRUPTED
    return 0


def _run_seeds(flags: argparse.Namespace) -> int:
    # A seed in a settings file is passed over.
    arguments = training_arguments(flags) | {"seed": typed_setting(flags, "seed")}
    arguments |= {"workers": flags.workers, "ray": flags.ray}
    try:
        with outputs.working() as progress:
            runs = train_seeds(seeds=flags.seeds, **arguments, progress=progress)
    except KeyboardInterrupt:
        note("Stopped and saved. The same command goes on from here.")
        return INTERRUPTED
    if flags.json:
        each = [{"seed": trained.settings.seed} | _as_json(trained, {}) for trained in runs]
        outputs.print_json({"out": flags.out, "runs": each})
        return 0
    for trained in runs:
        print(f"{printable(trained.folder)}: {_summary(trained)}")
    print(f"\nSum them up: {_typed(['hotdog', 'compare', path_as_agent(flags.out)], runs[0])}")
    return 0


def _scores(trained: Run) -> dict[str, AgentResult]:
    """By baseline, how the agent does with that in every other seat."""
    game = trained.settings.rules, trained.settings.num_players
    agent = trained.settings.load_agent(trained.agent)
    return {name: bench([agent], *game, against=name, games=GAMES).agents[0] for name in BASELINES}


def _as_json(trained: Run, scores: dict[str, AgentResult]) -> dict[str, Any]:
    return {
        "out": str(trained.folder),
        "agent": str(trained.agent),
        "algorithm": trained.settings.algorithm,
        "rules": as_dict(trained.settings.rules),
        "num_players": trained.settings.num_players,
        "steps": trained.steps,
        "seconds": trained.seconds,
        "interrupted": trained.interrupted,
        "against": [
            {"name": name, "win_rate": own.win_rate, "low": own.low, "high": own.high}
            for name, own in scores.items()
        ],
    }


def _print_words(trained: Run, scores: dict[str, AgentResult]) -> None:
    if trained.settings.variants:
        print("These wins are under the first of its rules. Measure it under others by --suite.")
    grid = Grid("against", "wins (95% interval)", box=None)
    for name, own in scores.items():
        grid.add_row(name, format_rate(own.win_rate, own.low, own.high))
    print(f"Trained {_summary(trained)}.\n")
    plain_console().print(grid)
    command = ["hotdog", "play", "--against", path_as_agent(trained.folder)]
    print(f"\nPlay against it: {_typed(command, trained)}")


def _typed(command: list[str], trained: Run) -> str:
    """A command that loads this run, as the person is to type it."""
    needs_trust = "algorithm" in metadata_of(trained.agent)
    if "--resume" in command:
        needs_trust = trained.settings.algo not in BUILT_IN or any(
            map(runs_code, trained.settings.opponents)
        )
    trust = ["--trust-code"] if needs_trust else []
    return printable(shlex.join([*command, *trust]))


def _summary(trained: Run) -> str:
    name = printable(trained.settings.algorithm)
    return f"{name} on {trained.steps:,} decisions in {trained.seconds:.0f} s"
