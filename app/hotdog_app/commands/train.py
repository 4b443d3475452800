"""Train an agent, by self-play unless told otherwise."""

import argparse
import shlex

from rich.table import Table

from hotdog_agents import bench
from hotdog_agents.console import INTERRUPTED, console, note, printable
from hotdog_app.commands import common
from hotdog_app.reports.sheets import interval
from hotdog_env.rules import PRESETS, as_dict, label
from hotdog_train import Run, train
from hotdog_train import flags as train_flags

BASELINES = ("random", "threshold:6", "threshold:10", "odds")
GAMES = 6000


def add_flags(parser: argparse.ArgumentParser) -> None:
    train_flags.add_flags(parser)
    common.add_json(parser)


def run(flags: argparse.Namespace) -> int:
    with common.working() as bar:
        done = train(**train_flags.arguments(flags), progress=bar)
    rules, players = done.settings.rules, done.settings.num_players
    results = {
        name: bench([done.agent, *[name] * (players - 1)], rules, players, games=GAMES).agents[0]
        for name in (() if done.interrupted else BASELINES)
    }
    folder = shlex.quote(str(done.folder))
    if flags.json:
        against = [
            {"name": name, "win_rate": own.win_rate, "low": own.low, "high": own.high}
            for name, own in results.items()
        ]
        summary = {"out": str(done.folder), "agent": str(done.agent), "rules": as_dict(rules)}
        spent = {"steps": done.steps, "seconds": done.seconds, "interrupted": done.interrupted}
        common.print_json({**summary, "num_players": players, **spent, "against": against})
    elif not done.interrupted:
        table = Table("against", "wins (95% interval)", box=None)
        for name, own in results.items():
            table.add_row(name, interval(own.win_rate, own.low, own.high))
        print(f"Trained on {done.steps:,} decisions in {done.seconds:.0f} s.\n")
        console().print(table)
        print(f"\nPlay against it: {printable(_play_command(done, folder, flags.rules))}")
    if done.interrupted:
        note(f"Stopped and saved. Go on with: hotdog train --out {folder} --resume")
    return INTERRUPTED if done.interrupted else 0


def _play_command(done: Run, folder: str, written: str | None) -> str:
    name, rivals = label(done.settings.rules), done.settings.num_players - 1
    rules = name if name in PRESETS else shlex.quote(written or "RULES.toml")
    return f"hotdog play --rules {rules} --against {' '.join([folder] * rivals)}"
