"""Declaring flags, and those that mean the same in several commands.

A flag that stands for a keyword of the library takes its default and its help from there.
"""

import argparse
import contextlib
import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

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
_ARGUMENT = re.compile(r"^    (\w+): (.*(?:\n {8}.*)*)", re.MULTILINE)  # in a docstring's list
_TYPES = {"N": count, "X": float, "SECONDS": float}  # by what a usage line calls the value
_MODEL_FLAGS = {
    "--max-calls N": f"the most calls to make (default: {MAX_CALLS})",
    "--model-samples N": "ask each question N times",
    "--model-temperature X": "of its sampling (default: the server's)",
    "--model-max-tokens N": "the most in a reply (default: the server's)",
    "--model-timeout SECONDS": f"for one reply (default: {TIMEOUT_SECONDS})",
    "--model-concurrency N": f"requests under way at once (default: {CONCURRENCY})",
    "--model-cache FILE": "keep its replies here, and not in the cache folder",
    "--model-logprobs": "take its probabilities from the server's",
}


def add_flag(parser: Any, usage: str, about: str, **options: Any) -> None:
    """Add a flag, written as in a usage line: `--json`, `--games N` or `--runs AGENT...`.

    A flag without a value is a switch. `_TYPES` gives a value's type, and `...` means one or more.
    `about` is the help, and `options` override what is passed to `add_argument`.
    """
    flag, _, value = usage.partition(" ")
    metavar = value.removesuffix("...")
    implied: dict[str, Any] = {"metavar": metavar, "type": _TYPES.get(metavar, str)}
    if not value:
        implied = {"action": "store_true"}
    elif value != metavar:
        implied |= {"nargs": "+", "default": []}
    parser.add_argument(flag, help=about.replace("%", "%%"), **implied | options)


def add_keywords(parser: Any, function: Callable[..., Any], *usages: str) -> None:
    """Add these flags, each of which stands for a keyword that the function's docstring lists."""
    defaults = function.__kwdefaults__ or {}
    described = dict(_ARGUMENT.findall(inspect.getdoc(function) or ""))

    def as_typed(quoted: re.Match[str]) -> str:
        return f"--{quoted[1].replace('_', '-')}" if quoted[1] in defaults else quoted[1]

    for usage in usages:
        name = usage.split()[0].removeprefix("--").replace("-", "_")
        sentences = re.sub(r"`([^`]*)`", as_typed, described.get(name, ""))
        about = sentences[:1].lower() + sentences[1:].removesuffix(".")
        if default := defaults[name]:
            add_flag(parser, usage, f"{about} (default: {default:g})", default=default)
        else:
            add_flag(parser, usage, about)


def keywords(flags: argparse.Namespace, function: Any, **changes: Any) -> dict[str, Any]:
    """The flags that have a value and are keyword-only arguments of the function, with changes."""
    given = {name: value for name, value in vars(flags).items() if value is not None}
    return {name: given[name] for name in given.keys() & function.__kwdefaults__} | changes


def add_game(parser: argparse.ArgumentParser, seed_help: str) -> None:
    """Add `--rules`, `--players` and `--seed`, which are None if they are left out."""
    add_flag(
        parser,
        "--rules RULES",
        "standard, young, no-refill; with hidden coins, poker, poker-short or poker-hand; "
        "or a TOML file (default: those of the agents' files, or else standard)",
    )
    add_flag(parser, "--players N", "2 to 4 (default: likewise, or else 2)")
    add_flag(parser, "--seed N", seed_help)


def game(
    flags: argparse.Namespace, agents: Sequence[str], players: int | None = None
) -> tuple[Rules, int]:
    """The rules and the number of players. What is taken from the agents' files is told.

    `players` is the number of seats, if the command line says it in another way than by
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
    about = "reuse kept work even for your own code or a chat model, if it has not changed"
    add_flag(group, "--resume", about, default=None)
    add_flag(group, "--fresh", "reuse no kept work", dest="resume", action="store_false")


def add_pause(parser: argparse.ArgumentParser) -> None:
    """Add `--pause`."""

    def seconds(text: str) -> float:
        return real_number("--pause", float(text), 0, MAX_PAUSE)

    about = f"between events, at a terminal: 0 to {MAX_PAUSE} (default: {DEFAULT_PAUSE})"
    add_flag(parser, "--pause SECONDS", about, type=seconds, default=DEFAULT_PAUSE)


def add_models(parser: argparse.ArgumentParser) -> None:
    """Add the flags for `chat:MODEL`. Each stands for a keyword of `chat_agent`."""
    group = parser.add_argument_group("for each agent chat:MODEL, at OPENAI_BASE_URL")
    for usage, about in _MODEL_FLAGS.items():
        add_flag(group, usage, about)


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
