"""The flags that mean the same in every command, and the way that results are printed."""

import argparse
import contextlib
import json
import os
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from hotdog_agents.console import Bar, count
from hotdog_agents.policies.loading import BUILT_IN
from hotdog_env.errors import HotDogError, real_number
from hotdog_env.files import check_writable

AGENTS = (
    f"{', '.join(BUILT_IN)}, an agent file, a run folder, package.module:name, or a "
    "Stable-Baselines3 .zip (which holds pickles that run code: load only what you trust)"
)


def add_game(parser: argparse.ArgumentParser, seed: str) -> None:
    parser.add_argument(
        "--rules",
        default="standard",
        help="standard (the default), young, no-refill or a TOML file",
    )
    parser.add_argument("--players", type=count, metavar="N", help="2 to 4 (default: 2)")
    parser.add_argument("--seed", type=count, metavar="N", help=seed)


def players(flags: argparse.Namespace) -> int:
    return 2 if flags.players is None else int(flags.players)


def add_other_rules(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--allow-other-rules",
        action="store_true",
        help="let an agent try rules that it was not trained on, if its observations fit",
    )


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object, and no more")


def add_narrowing(parser: argparse.ArgumentParser, gap: float, minutes: float) -> None:
    parser.add_argument(
        "--gap",
        type=float,
        default=gap,
        help=f"with refill, narrow the bounds until they are this far apart (default: {gap})",
    )
    parser.add_argument(
        "--minutes", type=float, default=minutes, help=f"or for this long (default: {minutes:g})"
    )


@contextlib.contextmanager
def working() -> Iterator[Bar]:
    """A progress bar. Meanwhile whatever a user's agent prints goes to standard error."""
    with Bar() as bar, contextlib.redirect_stdout(sys.stderr):
        yield bar


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, indent=2, allow_nan=False))


def check_outputs(outputs: Sequence[str], inputs: Sequence[str]) -> None:
    """Refuse, before any work, a file that cannot be written or that would replace another."""
    taken = {os.path.realpath(path) for path in inputs if os.path.exists(path)}
    for path in outputs:
        check_writable(path)
        if os.path.realpath(path) in taken:
            raise HotDogError(f"cannot write {path}: this command already uses that file")
        taken.add(os.path.realpath(path))


def add_pause(parser: argparse.ArgumentParser) -> None:
    def seconds(text: str) -> float:
        return real_number("--pause", float(text), 0, 60)

    parser.add_argument(
        "--pause",
        type=seconds,
        default=0.6,
        metavar="SECONDS",
        help="between the things that happen, at a terminal: 0 to 60 (default: 0.6)",
    )
