"""The flags that mean the same in several commands."""

import argparse
import contextlib
from collections.abc import Iterator, Sequence

from hotdog_agents.console import count, note
from hotdog_agents.policies.loading import BUILT_IN, chat_options, game_of
from hotdog_agents.policies.text.chat import CONCURRENCY, MAX_CALLS, TIMEOUT_SECONDS
from hotdog_env.game.rules import Rules, label
from hotdog_env.support.errors import HotDogError, real_number

AGENT_HELP = (
    f"{', '.join(BUILT_IN)}, an agent file, a run folder, package.module:name, or a "
    "Stable-Baselines3 .zip"
)
# Those of `hotdog bench` that need it to play games under one set of rules.
OF_ONE_TOURNAMENT = "--precision --remove-luck --exploitability --runs --workers --ray"
OF_ONE_TOURNAMENT += " --record --csv --html"

DEFAULT_PAUSE = 0.6  # seconds; enough to read a sentence
MAX_PAUSE = 60
_MODEL_FLAGS = (
    ("--max-calls", count, "N", f"the most calls to make (default: {MAX_CALLS})"),
    ("--model-samples", count, "N", "ask each question N times"),
    ("--model-temperature", float, "X", "of its sampling (default: the server's)"),
    ("--model-max-tokens", count, "N", "the most in a reply (default: the server's)"),
    ("--model-timeout", float, "SECONDS", f"for one reply (default: {TIMEOUT_SECONDS})"),
    ("--model-concurrency", count, "N", f"requests under way at once (default: {CONCURRENCY})"),
    ("--model-cache", str, "FILE", "keep its replies here, and not in the cache folder"),
)


def add_game(parser: argparse.ArgumentParser, seed_help: str) -> None:
    """Add `--rules`, `--players` and `--seed`, which are None if they are left out."""
    parser.add_argument(
        "--rules",
        help="standard, young, no-refill; with hidden coins, poker, poker-short or poker-hand; "
        "or a TOML file (default: those of the agents' files, or else standard)",
    )
    parser.add_argument(
        "--players", type=count, metavar="N", help="2 to 4 (default: likewise, or else 2)"
    )
    parser.add_argument("--seed", type=count, metavar="N", help=seed_help)


def game(
    flags: argparse.Namespace, agents: Sequence[str], players: int | None = None
) -> tuple[Rules, int]:
    """The rules and the number of players. What is taken from the agents' files is told.

    Args:
        flags: From `add_game` and `add_other_rules`.
        agents: Those that the command names.
        players: The number of seats, if the command line says it in another way than by
            `--players`.
    """
    players = players if flags.players is None else flags.players
    rules, seats = game_of(agents, flags.rules, players, flags.allow_other_rules)
    if (rules, seats) != game_of((), flags.rules, players):
        note(
            f"Taking the game from the agents' files: the rules {label(rules)}, at {seats} players."
        )
    return rules, seats


def refuse_beside(flags: argparse.Namespace, chosen: str, others: str) -> None:
    """Refuse any of the flags that `others` lists, since they do not apply with `chosen`."""
    for flag in others.split():
        if getattr(flags, flag.removeprefix("--").replace("-", "_")):
            raise HotDogError(f"{flag} does not apply with {chosen}")


def add_resume(parser: argparse.ArgumentParser) -> None:
    """Add `--resume` and `--fresh`, which make `flags.resume` True or False, and not None."""
    group = parser.add_mutually_exclusive_group()
    group.add_argument(
        "--resume",
        action="store_true",
        default=None,
        help="reuse kept work even for your own code or a chat model, if it has not changed",
    )
    group.add_argument(
        "--fresh", dest="resume", action="store_false", default=None, help="reuse no kept work"
    )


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


def add_models(parser: argparse.ArgumentParser) -> None:
    """Add the flags for `chat:MODEL`. Each stands for a keyword of `chat_agent`."""
    group = parser.add_argument_group("for each agent chat:MODEL, at OPENAI_BASE_URL")
    for flag, kind, shown, about in _MODEL_FLAGS:
        group.add_argument(flag, type=kind, metavar=shown, help=about)
    group.add_argument(
        "--model-logprobs", action="store_true", help="take its probabilities from the server's"
    )


@contextlib.contextmanager
def models(flags: argparse.Namespace) -> Iterator[None]:
    """Apply those within a `with` block. However that ends, say what the calls came to."""
    options = {
        name.removeprefix("model_"): value
        for name, value in vars(flags).items()
        if value is not None and (name.startswith("model_") or name in ("max_calls", "resume"))
    }
    with chat_options(**options) as agents:
        try:
            yield
        finally:
            for agent in agents:
                if agent.usage.calls or agent.usage.answers:
                    note(f"{agent.name}: {agent.usage}")
