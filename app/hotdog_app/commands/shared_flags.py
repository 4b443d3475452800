"""The flags that mean the same in several commands."""

import argparse

from hotdog_agents.console.parsing import count
from hotdog_agents.policies.loading import BUILT_IN
from hotdog_env.support.checks import real_number

AGENT_HELP = (
    f"{', '.join(BUILT_IN)}, an agent file, a run folder, package.module:name, or a "
    "Stable-Baselines3 .zip (which holds pickles that run code: load only what you trust)"
)
DEFAULT_PLAYERS = 2
DEFAULT_PAUSE = 0.6  # seconds; enough to read a sentence
MAX_PAUSE = 60


def add_game(parser: argparse.ArgumentParser, seed_help: str) -> None:
    """Add `--rules`, `--players` and `--seed`. The last two are None if they are left out."""
    parser.add_argument(
        "--rules",
        default="standard",
        help="standard (the default), young, no-refill; with hidden coins, poker, poker-short or "
        "poker-hand; or a TOML file",
    )
    parser.add_argument(
        "--players", type=count, metavar="N", help=f"2 to 4 (default: {DEFAULT_PLAYERS})"
    )
    parser.add_argument("--seed", type=count, metavar="N", help=seed_help)


def players(flags: argparse.Namespace) -> int:
    """`--players`, or its default."""
    return DEFAULT_PLAYERS if flags.players is None else int(flags.players)


def add_other_rules(parser: argparse.ArgumentParser) -> None:
    """Add `--allow-other-rules`."""
    parser.add_argument(
        "--allow-other-rules",
        action="store_true",
        help="let an agent try rules that it was not trained on, if its observations fit",
    )


def add_json(parser: argparse.ArgumentParser) -> None:
    """Add `--json`."""
    parser.add_argument("--json", action="store_true", help="print one JSON object, and no more")


def add_narrowing(parser: argparse.ArgumentParser, gap: float, minutes: float) -> None:
    """Add `--gap` and `--minutes`, with these defaults."""
    parser.add_argument(
        "--gap",
        type=float,
        default=gap,
        help=f"narrow the bounds, if not exact, until they are this far apart (default: {gap})",
    )
    parser.add_argument(
        "--minutes", type=float, default=minutes, help=f"or for this long (default: {minutes:g})"
    )


def add_pause(parser: argparse.ArgumentParser) -> None:
    """Add `--pause`."""

    def seconds(text: str) -> float:
        return real_number("--pause", float(text), 0, MAX_PAUSE)

    parser.add_argument(
        "--pause",
        type=seconds,
        default=DEFAULT_PAUSE,
        metavar="SECONDS",
        help=(
            f"between the things that happen, at a terminal: 0 to {MAX_PAUSE} "
            f"(default: {DEFAULT_PAUSE})"
        ),
    )
