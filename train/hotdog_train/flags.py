"""The settings as command-line flags, for `hotdog train` and for training scripts."""

import argparse
import dataclasses
import sys
from collections.abc import Callable
from typing import Any

from hotdog_agents.console import Bar, Parser, count, guarded
from hotdog_train.settings import NAMES, TrainSettings, merged, read_settings_file


def add_flags(parser: argparse.ArgumentParser, **defaults: Any) -> None:
    """A flag that is left out stays None, so that a settings file or a resumed run can fill it."""
    parser.add_argument("--out", required=True, metavar="DIR", help="the run folder")
    parser.add_argument("--resume", action="store_true", help="go on from the last checkpoint")
    parser.add_argument(
        "--config", metavar="FILE", help="a TOML file of settings; flags override it"
    )
    for field in dataclasses.fields(TrainSettings):
        about, default = field.metadata, defaults.get(field.name, field.default)
        flag = "--players" if field.name == "num_players" else f"--{field.name.replace('_', '-')}"
        shown = " ".join(map(str, default)) if about["many"] else default
        text = about["help"] + ("" if default is None else f" (default: {shown})")
        if about["kind"] is bool:
            parser.add_argument(flag, action=argparse.BooleanOptionalAction, help=text)
            continue
        parser.add_argument(
            flag,
            dest=field.name,
            type=count if about["kind"] is int else about["kind"],
            nargs="+" if about["many"] else None,
            metavar={int: "N", float: "X"}.get(about["kind"]),
            help=text,
        )


def arguments(flags: argparse.Namespace, **defaults: Any) -> dict[str, Any]:
    """The keyword arguments of `train`. Flags beat the settings file, which beats `defaults`."""
    settings = {} if flags.resume else defaults
    if flags.config is not None:
        settings = merged(settings, read_settings_file(flags.config))
    settings = merged(settings, {name: getattr(flags, name) for name in NAMES})
    return {"out": flags.out, "resume": flags.resume, **settings}


def run_script(main: Callable[..., None], **defaults: Any) -> None:
    """Call `main` with the arguments of `train` from the command line, and a progress bar.

    `defaults` replace those of `TrainSettings`. Bad input gives one line, not a traceback.
    """
    parser = Parser(description=sys.modules[main.__module__].__doc__)
    add_flags(parser, **merged({}, defaults))

    def script() -> None:
        given = arguments(parser.parse_args(), **defaults)
        with Bar() as progress:
            main(progress=progress, **given)

    sys.exit(guarded(script))
