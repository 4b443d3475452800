"""Train an agent, by self-play unless told otherwise."""

import argparse
import shlex

from rich.table import Table as Grid

from hotdog_agents import AgentResult, bench
from hotdog_app.commands import outputs, shared_flags
from hotdog_app.reports import format_rate
from hotdog_env.game import PRESETS, as_dict, label
from hotdog_train import Run, train
from hotdog_train.console import (
    INTERRUPTED,
    add_training_flags,
    note,
    plain_console,
    printable,
    training_arguments,
)

BASELINES = ("random", "threshold:6", "threshold:10", "odds")
GAMES = 6000  # against each baseline: about a point of error, and whole deals at 2 to 4 players


def add_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags of `hotdog train`."""
    add_training_flags(parser)
    shared_flags.add_json(parser)


def run(flags: argparse.Namespace) -> int:
    """Train, and score the agent against the baselines. Returns the exit status."""
    with outputs.working() as progress:
        trained = train(**training_arguments(flags), progress=progress)
    scores = {} if trained.interrupted else {name: _score(trained, name) for name in BASELINES}
    if flags.json:
        _print_json(trained, scores)
    elif not trained.interrupted:
        _print_words(trained, scores, flags.rules)
    if trained.interrupted:
        folder = shlex.quote(str(trained.folder))
        note(f"Stopped and saved. Go on with: hotdog train --out {folder} --resume")
        return INTERRUPTED
    return 0


def _score(trained: Run, baseline: str) -> AgentResult:
    """How the agent does with this baseline in every other seat."""
    players = trained.settings.num_players
    line_up = [str(trained.agent), *[baseline] * (players - 1)]
    return bench(line_up, trained.settings.rules, players, games=GAMES).agents[0]


def _print_json(trained: Run, scores: dict[str, AgentResult]) -> None:
    outputs.print_json(
        {
            "out": str(trained.folder),
            "agent": str(trained.agent),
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
    )


def _print_words(trained: Run, scores: dict[str, AgentResult], rules_flag: str | None) -> None:
    grid = Grid("against", "wins (95% interval)", box=None)
    for name, own in scores.items():
        grid.add_row(name, format_rate(own.win_rate, own.low, own.high))
    print(f"Trained on {trained.steps:,} decisions in {trained.seconds:.0f} s.\n")
    plain_console().print(grid)
    print(f"\nPlay against it: {printable(_play_command(trained, rules_flag))}")


def _play_command(trained: Run, rules_flag: str | None) -> str:
    rules = label(trained.settings.rules)
    if rules not in PRESETS:
        rules = rules_flag or "RULES.toml"  # a resumed run does not know its rules' file
    rivals = [str(trained.folder)] * (trained.settings.num_players - 1)
    return shlex.join(["hotdog", "play", "--rules", rules, "--against", *rivals])
