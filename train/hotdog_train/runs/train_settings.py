"""`TrainSettings`: a run's settings together with its algorithm's, and giving them by keyword."""

import dataclasses
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from hotdog_agents.policies.trust import class_name
from hotdog_env.game.rules import as_dict, rule_suite
from hotdog_env.rollout.policy import name_of
from hotdog_env.support.errors import HotDogError, suggestion
from hotdog_env.support.files import StrPath, read_toml
from hotdog_train.algorithms.choosing import (
    BEST_REPLIES,
    BUILT_IN,
    algorithm_name,
    learner_class,
    settings_class,
)
from hotdog_train.algorithms.settings import LearnerSettings, for_the_rules, for_the_start
from hotdog_train.fields import Setting, declared_by
from hotdog_train.settings import RUN_KEYWORDS, RUN_SETTINGS, RunSettings, spelt_plainly

# The other arguments and flags of training, which no setting may be called.
_TAKEN = {"out", "resume", "config", "progress", "callback", "json", "help", "players"}
_TAKEN |= {"seeds", "workers", "ray", "own", "algorithm", *RUN_KEYWORDS, *dir(RunSettings)}


def own_settings(algo: Any) -> dict[str, Setting]:
    """What an algorithm declares. A user's that declares nothing may read any built-in one's."""
    kind = settings_class(spelt_plainly("algo", algo))
    if kind is None:
        return BUILT_IN_SETTINGS
    declared = declared_by(kind).items()
    return {
        name: each
        for name, each in declared
        if name not in RUN_KEYWORDS or not issubclass(kind, RunSettings)
    }


# Of all the built-in algorithms, each as the first that has it declares it.
BUILT_IN_SETTINGS: dict[str, Setting] = {}
for _algo in BUILT_IN:
    BUILT_IN_SETTINGS = own_settings(_algo) | BUILT_IN_SETTINGS


@dataclasses.dataclass(frozen=True, init=False)
class TrainSettings(RunSettings):
    """The settings of a training run. `train` takes them as keywords, and the command as flags.

    Those below are the run's. The algorithm's own, such as `hidden` and `learning_rate`, are
    attributes too: `hotdog train --algo NAME --help` describes them. One that is left as None takes
    the algorithm's default for the game and the budget.

    Attributes:
        rules: A preset's name, the path of a rules file, or a `Rules`. It is kept as a `Rules`.
            Or a list of several, to train one agent with portable features on them all.
        suite: Or the name of a suite, to do so on its training rules.
        variants: All the rules of such a run, of which `rules` is then the first.
        num_players: 2 to 4.
        algo: "ppo", "ppo-best-replies", "mmd", "nfsp", "dqn" or "maskable-ppo"; or an `Algorithm`
            of your own, as the class or as "package.module:Class".
        opponents: "self", or agents. Each rival's seat is drawn from them for each game.
        steps: Stop after this many of the learner's decisions.
        minutes: Or stop after this long. 2, if neither budget is given.
        seed: With `steps`, one seed gives the same agent twice.
        shaping: The reward for each space of lead gained.
        judge: Track exploitability. None does so where that is quick, with `eval_every` or in
            longer self-play.
        device: Where torch computes, such as "cpu", "cuda" or "mps".
        threads: 2 gives PPO's critic a core of its own, and the same agent as 1. More than 3 go to
            torch, and pay only for large networks on idle cores.
        init: An agent to start from. A ReLU network is taken as it is, and sets `hidden` unless
            that is given. Any other agent is first cloned, by imitating its play.
        positions: The dogs' spaces at the start of each training game, the learner's first.
        first_roller: Who rolls first in each training game, the learner being 0.
        eval_every: Measure after every so many steps. None does so at 22 points of the budget.
        keep_every: Keep an agent file in the folder `agents` after every so many steps.
        own: By name, the settings that the algorithm declares.
        trust_code: Whether the files of `opponents` and `init` may run code. It is not stored.

    Raises:
        HotDogError: A setting is unknown or out of range, or both `steps` and `minutes` are given.
    """

    own: Mapping[str, Any] = dataclasses.field(default_factory=dict, hash=False)

    def __init__(self, **keywords: Any) -> None:
        keywords = merged({}, keywords)
        of_the_run = {name: keywords.pop(name) for name in RUN_KEYWORDS if name in keywords}
        super().__init__(**of_the_run)
        if self.algo == BEST_REPLIES:
            object.__setattr__(self, "algo", "ppo")
            keywords["best_replies"] = True
        object.__setattr__(self, "own", _algorithms_values(self, keywords))
        if self.variants:
            _check_portable_run(self)

    def __getattr__(self, name: str) -> Any:
        """One of the algorithm's own settings; or the default of one that only others have."""
        if name in vars(self).get("own", ()):
            return self.own[name]
        if name in BUILT_IN_SETTINGS:
            return BUILT_IN_SETTINGS[name].default
        raise AttributeError(f"there is no setting {name!r}")

    @property
    def algorithm(self) -> str:
        """What runs: `algo`, with a variant by its own name, and a class by its path."""
        if self.algo in BUILT_IN:
            return algorithm_name(str(self.algo), self.own)
        kind = learner_class(self.algo)
        return class_name(kind) if isinstance(kind, type) else str(self.algo)


def _check_portable_run(settings: TrainSettings) -> None:
    obstacles = {
        f"the algorithm {settings.algorithm}": settings.algo not in BUILT_IN
        or settings.algo == "maskable-ppo",
        **{
            name: getattr(settings, name) for name in ("init", "judge", "pool_share", "input_marks")
        },
    }
    for name, is_there in obstacles.items():
        if is_there:
            raise HotDogError(f"{name} needs a single set of rules, and this run has several")


def _with_variants(keywords: dict[str, Any]) -> dict[str, Any]:
    """The keywords, with a suite or a list of rules as `variants`, and the first as `rules`."""
    rules = keywords.get("rules")
    if "variants" not in keywords and "suite" in keywords:
        if rules is not None:
            raise HotDogError("give rules or suite, not both")
        keywords["variants"] = rule_suite(RUN_SETTINGS["suite"].checked(keywords["suite"]))
    if isinstance(rules, list | tuple):
        if not rules:
            raise HotDogError("rules must list one or more")
        keywords |= {"variants": rules} if len(rules) > 1 else {"rules": rules[0]}
    if keywords.get("variants"):
        keywords["rules"] = keywords["variants"][0]
    return keywords


def _algorithms_values(run: RunSettings, given: Mapping[str, Any]) -> dict[str, Any]:
    """A value for each of the algorithm's settings. Those of other algorithms are dropped."""
    check_names(run.algo, given)
    kind: Any = settings_class(run.algo)
    own = own_settings(run.algo)
    if run.init is not None:  # the network that it starts from has widths
        own = {"hidden": BUILT_IN_SETTINGS["hidden"]} | own
    declared = BUILT_IN_SETTINGS | own
    checked = {name: declared[name].checked(value) for name, value in given.items()}
    given = {name: value for name, value in checked.items() if name in own}

    values = {name: each.default for name, each in own.items()}
    if kind is None:
        return values | for_the_rules(run) | for_the_start(run) | given
    if issubclass(kind, LearnerSettings):
        tuned = values | kind.tuned(run, given) | given
        return {name: tuned[name] for name in own}
    # A user's class may check its values, or work some out.
    values |= given
    names = [field.name for field in dataclasses.fields(kind)]
    made = kind(**{name: values[name] for name in names})
    return values | {name: getattr(made, name) for name in names}


def check_names(algo: Any, names: Iterable[str]) -> None:
    """Refuse a name that is no setting, and an algorithm that declares one that is taken."""
    own = own_settings(algo)
    for name in own:
        if name in _TAKEN:
            raise HotDogError(f"an algorithm's setting cannot be called {name}: that name is taken")
    known = [*RUN_KEYWORDS, *BUILT_IN_SETTINGS, *own]
    for name in names:
        if name not in known:
            raise HotDogError(f"unknown setting {name!r}{suggestion(name, known)}")


def warn_of_unused(settings: TrainSettings, given: Iterable[str]) -> None:
    """Warn of the given settings that are only other algorithms'."""
    used = {*RUN_KEYWORDS, *settings.own}
    if unused := [name for name in given if name not in used]:
        verb = "does" if len(unused) == 1 else "do"
        message = f"{', '.join(unused)} {verb} not apply to the algorithm {settings.algorithm}"
        warnings.warn(f"{message}, and will have no effect", stacklevel=3)


def stored_form(settings: TrainSettings) -> dict[str, Any]:
    """The keywords as JSON holds them. An agent or a class is there by name."""
    return {
        **{name: getattr(settings, name) for name in RUN_SETTINGS},
        **settings.own,
        "rules": as_dict(settings.rules),
        "variants": [as_dict(each) for each in settings.variants],
        "algo": settings.algo if settings.algo in BUILT_IN else settings.algorithm,
        "opponents": [name_of(agent) for agent in settings.opponents],
        "init": None if settings.init is None else name_of(settings.init),
    }


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Keywords but None, the later winning. One kind of budget displaces the other."""
    changes = {**changes.get("own", {}), **changes, "own": None}
    given = {name: value for name, value in changes.items() if value is not None}
    budget = {"steps", "minutes"} if given.keys() & {"steps", "minutes"} else set()
    kept = {name: value for name, value in base.items() if name not in budget and value is not None}
    if given.keys() & {"rules", "suite"}:  # and one way of naming the rules displaces the others
        kept = {name: kept[name] for name in kept.keys() - {"rules", "suite", "variants"}}
    return kept | _with_variants(given)


def read_settings_file(path: StrPath) -> dict[str, Any]:
    """The keywords in a TOML file. A rules file that it names is looked for beside it."""
    settings = read_toml(path, None, "settings file")
    if "players" in settings:  # as the flag is spelt
        settings["num_players"] = settings.pop("players")

    def found(rules: Any) -> Any:
        if isinstance(rules, list):
            return list(map(found, rules))
        return (
            beside
            if isinstance(rules, str) and (beside := Path(path).parent / rules).is_file()
            else rules
        )

    if "rules" in settings:
        settings["rules"] = found(settings["rules"])
    return settings


def with_settings_file(
    path: StrPath | None, keywords: Mapping[str, Any], algo: Any
) -> dict[str, Any]:
    """These keywords over those of a settings file, whose faults are named as the file's.

    `algo` is the algorithm unless either names one, or None if a run's folder is yet to say.
    """
    written = {} if path is None else read_settings_file(path)
    given = merged(written, keywords)
    algo = given.get("algo", algo)
    if written and algo is not None:
        try:
            TrainSettings(**written | {"algo": algo})
        except HotDogError as error:
            raise HotDogError(f"settings file {path}: {error}") from None
    return given
