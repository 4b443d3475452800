"""The training settings as command-line flags, for `hotdog train` and for training scripts."""

import argparse
import itertools
import sys
from collections.abc import Callable, Sequence
from typing import Any

from hotdog_agents.console import Parser, ProgressBar, add_trust_flag, count, run_guarded
from hotdog_train.algorithms.choosing import BEST_REPLIES, BUILT_IN
from hotdog_train.fields import Setting
from hotdog_train.runs.train_settings import (
    BUILT_IN_SETTINGS,
    check_names,
    merged,
    own_settings,
    read_settings_file,
    with_settings_file,
)
from hotdog_train.runs.training import name_algorithm
from hotdog_train.settings import RUN_SETTINGS

_METAVARS = {int: "N", float: "X"}
_DEST = "setting:"  # before a setting's name among the parsed flags, where a user's could be any


def run_script(main: Callable[..., None], **defaults: Any) -> None:
    """Give a training script the flags of `hotdog train`, and run it.

    The docstring of `main`'s module becomes the text of `--help`. Bad input gives one line, not a
    traceback.

    Example:
        def main(**arguments):
            run = train(**arguments)
            print(run.agent)

        if __name__ == "__main__":
            run_script(main, algo="dqn", minutes=5)

    Args:
        main: Called with the keyword arguments for `train`: `out`, `resume`, a progress bar as
            `progress`, and the settings that were given.
        **defaults: This script's own defaults for the settings. A settings file
            overrides them, and flags override both. A resumed run ignores them.

    Raises:
        SystemExit: Always, at the end: with 0, with 2 after bad input, or with 130 after Ctrl-C.
        HotDogError: One of `defaults` is no setting.
    """
    check_names(defaults.get("algo", "ppo"), defaults)
    name_algorithm(defaults.get("algo"))
    parser = Parser(description=sys.modules[main.__module__].__doc__)
    add_training_flags(parser, **defaults)
    add_trust_flag(parser)

    def script() -> None:
        arguments = training_arguments(parser.parse_args(), **defaults)
        with ProgressBar() as progress:
            main(progress=progress, **arguments)

    sys.exit(run_guarded(script))


def add_training_flags(parser: Parser, **defaults: Any) -> None:
    """Add `--out`, `--resume`, `--config`, and a flag for each setting.

    A flag that is left out stays None, so that a settings file or a resumed run can fill it. Those
    of a user's algorithm are added once the command line names it. The help shows `defaults` in
    place of the settings' own.
    """
    parser.add_argument("--out", required=True, metavar="DIR", help="the run folder")
    parser.add_argument("--resume", action="store_true", help="go on from the last checkpoint")
    parser.add_argument(
        "--config", metavar="FILE", help="a TOML file of settings; flags override it"
    )
    for name, each in RUN_SETTINGS.items():
        if name != "variants":  # which --rules and --suite give
            _add_flag(parser, each, _with_default(each, defaults.get(name, each.default)))

    group = parser.add_argument_group("the algorithms' own settings", conflict_handler="resolve")
    group.description = "--algo NAME --help gives one algorithm's, with their defaults."
    algorithms = [algo for algo in BUILT_IN if algo != BEST_REPLIES]
    for name, each in BUILT_IN_SETTINGS.items():
        users = [algo for algo in algorithms if name in own_settings(algo)]
        _add_flag(
            group, each, each.help if users == algorithms else f"{', '.join(users)}: {each.help}"
        )

    def fit_to_the_algorithm(arguments: Sequence[str]) -> None:
        algo = _named_algorithm(arguments) or defaults.get("algo")
        if algo is None:
            return
        check_names(algo, ())
        own = own_settings(algo)
        group.title = "the algorithm's own settings"
        group.description = (
            "A built-in one tunes some defaults to the rules, the budget and --init."
        )
        for name, each in (BUILT_IN_SETTINGS | own).items():
            shown = _with_default(each, defaults.get(name, each.default))
            _add_flag(group, each, shown if name in own else argparse.SUPPRESS)

    parser.before_parsing = fit_to_the_algorithm


def training_arguments(flags: argparse.Namespace, **defaults: Any) -> dict[str, Any]:
    """Turn parsed flags into the keyword arguments of `train`.

    Flags beat the settings file, and that beats `defaults`, which are for a new run alone.
    """
    typed = {
        name.removeprefix(_DEST): value
        for name, value in vars(flags).items()
        if name.startswith(_DEST)
    }
    defaults = {} if flags.resume else defaults
    given = with_settings_file(
        flags.config, typed, None if flags.resume else defaults.get("algo", "ppo")
    )
    if "algo" in given:  # the script's defaults may be for another
        known = [*RUN_SETTINGS, *own_settings(given["algo"])]
        defaults = {name: value for name, value in defaults.items() if name in known}
    trust = {"trust_code": True} if flags.trust_code else {}
    return {"out": flags.out, "resume": flags.resume, **trust, **merged(defaults, given)}


def typed_setting(flags: argparse.Namespace, name: str) -> Any:
    """The value of one setting's flag; None if it was left out."""
    return getattr(flags, _DEST + name)


def _named_algorithm(arguments: Sequence[str]) -> Any:
    """That of `--algo`, or else of the settings file, before the arguments can be parsed."""
    words = [word for argument in arguments for word in argument.split("=", 1)]
    following = dict(itertools.pairwise(words))
    if "--algo" not in following and "--config" in following:
        return read_settings_file(following["--config"]).get("algo")
    return following.get("--algo")


def _with_default(setting: Setting, default: Any) -> str:
    if default is None:
        return setting.help
    shown = " ".join(map(str, default)) if isinstance(default, list | tuple) else default
    return f"{setting.help} (default: {getattr(shown, '__name__', shown)})".lstrip()


def _add_flag(parser: Any, setting: Setting, help_text: str) -> None:
    flag = "--players" if setting.name == "num_players" else f"--{setting.name.replace('_', '-')}"
    options: dict[str, Any] = {"action": argparse.BooleanOptionalAction}
    if setting.kind is not bool:
        options = {"type": count if setting.kind is int else setting.kind}
        options["metavar"] = _METAVARS.get(setting.kind, setting.name.upper())
    if setting.is_list or setting.name == "rules":
        options |= {"nargs": "+", "action": "extend"}
    shown = help_text if help_text is argparse.SUPPRESS else help_text.replace("%", "%%")
    parser.add_argument(flag, dest=_DEST + setting.name, help=shown, **options)
