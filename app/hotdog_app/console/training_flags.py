"""The training settings as command-line flags, for `hotdog train` and for training scripts."""

import argparse
import dataclasses
import functools
import sys
from collections.abc import Callable
from typing import Any

from hotdog_app.console.exits import run_guarded
from hotdog_app.console.parsing import Parser, count
from hotdog_app.console.progress_bar import ProgressBar
from hotdog_train.settings import NAMES, TrainSettings, merged, read_settings_file

_METAVARS = {int: "N", float: "X"}


def run_script(main: Callable[..., None], **defaults: Any) -> None:
    """Do what `hotdog_train.run_script` says."""
    parser = Parser(description=sys.modules[main.__module__].__doc__)
    add_training_flags(parser, **merged({}, defaults))

    def script() -> None:
        arguments = training_arguments(parser.parse_args(), **defaults)
        with ProgressBar() as progress:
            main(progress=progress, **arguments)

    sys.exit(run_guarded(script))


def add_training_flags(parser: argparse.ArgumentParser, **defaults: Any) -> None:
    """Add `--out`, `--resume`, `--config`, and a flag for each field of `TrainSettings`.

    A flag that is left out stays None, so that a settings file or a resumed run can fill it.

    Args:
        parser: Where to add them.
        **defaults: What the help is to show in place of the fields' own defaults.
    """
    parser.add_argument("--out", required=True, metavar="DIR", help="the run folder")
    parser.add_argument("--resume", action="store_true", help="go on from the last checkpoint")
    parser.add_argument(
        "--config", metavar="FILE", help="a TOML file of settings; flags override it"
    )
    for field in dataclasses.fields(TrainSettings):
        _add_setting(parser, field, defaults.get(field.name, field.default))
    _add_released_abbreviations(parser)


def training_arguments(flags: argparse.Namespace, **defaults: Any) -> dict[str, Any]:
    """Turn parsed flags into the keyword arguments of `train`.

    Args:
        flags: From a parser that had `add_training_flags`. They beat the settings file.
        **defaults: Settings for a new run, where neither a flag nor the file gives them.

    Returns:
        `out`, `resume`, and the settings that were given.

    Raises:
        HotDogError: The settings file cannot be read, or is wrong.
    """
    settings = {} if flags.resume else defaults
    if flags.config is not None:
        settings = merged(settings, read_settings_file(flags.config))
    settings = merged(settings, {name: getattr(flags, name) for name in NAMES})
    return {"out": flags.out, "resume": flags.resume, **settings}


def _add_setting(
    parser: argparse.ArgumentParser, field: dataclasses.Field[Any], default: Any
) -> None:
    flag = "--players" if field.name == "num_players" else f"--{field.name.replace('_', '-')}"
    kind = field.metadata["kind"]
    is_list = field.metadata["many"]
    help_text = field.metadata["help"]
    if default is None and field.metadata.get("tuned"):
        help_text += " (default: tuned for the algorithm)"
    if default is not None:
        shown = " ".join(map(str, default)) if is_list else default
        help_text += f" (default: {shown})"
    if kind is bool:
        parser.add_argument(flag, action=argparse.BooleanOptionalAction, help=help_text)
    else:
        parser.add_argument(
            flag,
            dest=field.name,
            type=count if kind is int else kind,
            nargs="+" if is_list else None,
            metavar=_METAVARS.get(kind),
            help=help_text,
        )


def _add_released_abbreviations(parser: argparse.ArgumentParser) -> None:
    """argparse takes any unique start of a flag. Later flags would have made these ambiguous."""
    add = functools.partial(parser.add_argument, help=argparse.SUPPRESS, default=argparse.SUPPRESS)
    add("--re", dest="resume", action="store_true")
    add("--op", dest="opponents", nargs="+")
    add("--se", "--see", dest="seed", type=count)
    add("--f", "--fi", dest="final_entropy", type=float)
    add("--n", "--no", "--no-", dest="judge", action="store_false")
