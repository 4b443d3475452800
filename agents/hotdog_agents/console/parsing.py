"""Parsing a command line."""

import argparse
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from hotdog_env.support.errors import HotDogError


class Parser(argparse.ArgumentParser):
    """A parser whose complaints are one line, like those about any other bad input.

    Attributes:
        before_parsing: Is shown the arguments first, so that it can add flags that depend on them.
    """

    before_parsing: Callable[[Sequence[str]], None] | None = None

    def __init__(self, **options: Any) -> None:
        super().__init__(**options, allow_abbrev=False)

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """As argparse's."""
        if self.before_parsing is not None:
            self.before_parsing(sys.argv[1:] if args is None else args)
        return super().parse_known_args(args, namespace)

    def add_argument(self, *names: str, **options: Any) -> argparse.Action:
        """As argparse's, but a flag that takes a list adds to it each time that it is given."""
        if options.get("nargs") in ("+", "*") and names[0].startswith("-"):
            options.setdefault("action", "extend")
        return super().add_argument(*names, **options)

    def error(self, message: str) -> NoReturn:
        """Raise a `HotDogError`, where argparse would print its usage and exit."""
        raise HotDogError(f"{message} (see {self.prog} --help)")


def count(text: str) -> int:
    """Read a whole number as people type one. argparse quotes this function's name in its errors.

    Args:
        text: Such as 100000, 100_000 or 1e5.

    Returns:
        The number.

    Raises:
        ValueError: It is no whole number.
    """
    try:
        return int(text)
    except ValueError:
        if "e" in text.lower() and float(text).is_integer():
            return int(float(text))
        raise


def add_trust_flag(parser: argparse.ArgumentParser) -> None:
    """Add `--trust-code`."""
    parser.add_argument(
        "--trust-code",
        action="store_true",
        help="let a run folder, an agent file or a zip run the code that it names or holds",
    )
