"""`load_agent`: from an agent's name to a policy."""

import hashlib
import importlib
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from hotdog_agents.policies.baselines import Random, Threshold
from hotdog_agents.policies.network import load_network
from hotdog_agents.policies.odds import Odds
from hotdog_agents.policies.optimal import Optimal
from hotdog_agents.progress import Progress
from hotdog_agents.solver import SHIPPED, load_value_function, two_player_rules
from hotdog_env.errors import HotDogError, brief, require_extra, suggestion
from hotdog_env.layout import SCORE_CAP
from hotdog_env.policy import AgentLike, is_policy
from hotdog_env.rules import PRESETS, Rules, RulesLike, check_players, label, without_round_limit

BUILT_IN = ("random", "threshold:N", "odds", "optimal", "trained")
RUN_AGENT = "agent.safetensors"  # the latest agent in a run folder
_IMPORTED = re.compile(r"(?P<module>[^\W\d][\w.]*?)(\.py)?:(?P<name>[^\W\d][\w.]*)")


def load_agent(
    agent: AgentLike,
    rules: RulesLike = "standard",
    num_players: int = 2,
    *,
    allow_other_rules: bool = False,
) -> Any:
    """The policy that a name or a path stands for. A policy is returned as it is.

    A Stable-Baselines3 `.zip` holds pickles, and `package.module:name` imports a module: both run
    code, so load only what you trust.
    """
    game, players = Rules.load(rules), check_players(num_players)
    if is_policy(agent):
        return agent
    if not isinstance(agent, str | os.PathLike):
        raise HotDogError(
            f"{brief(agent)} is not an agent: give a name, a path, or an object with a method "
            "probabilities(observations, masks). FunctionPolicy wraps a plain function"
        )
    name, path = str(agent), agent_file(agent, game, players)
    if path is not None and path.suffix.lower() == ".zip":
        require_extra("train", "a Stable-Baselines3 .zip")
        from hotdog_agents.policies.sb3_zip import Sb3Agent

        return Sb3Agent(path, game, players, allow_other_rules)
    if path is not None:
        network = load_network(path, name)
        network.check_fits(game, players, allow_other_rules)
        return network
    word = _built_in(agent)
    if word == "random":
        return Random()
    if word == "odds":
        return Odds(game, players)
    if word == "optimal":
        return Optimal(load_value_function(two_player_rules(game, players, "the agent optimal")))
    if word is not None:
        return Threshold(_threshold(word), game, players)
    if match := _IMPORTED.fullmatch(name):
        return _imported(name, match["module"], match["name"], game, players)
    raise HotDogError(
        f"unknown agent {name!r}{suggestion(name, BUILT_IN)}: there is no such file or folder, and "
        f"the other agents are {', '.join(BUILT_IN)} and package.module:name"
    )


def prepare(agents: Sequence[AgentLike], rules: Rules, players: int, progress: Progress) -> None:
    """Do now, with a progress bar, the solving that loading these agents would do in silence."""
    if players == 2 and "optimal" in map(_built_in, agents):
        load_value_function(rules, progress)


def shipped_network(rules: Rules, players: int) -> Path | None:
    preset = label(without_round_limit(rules))
    path = SHIPPED / f"trained-{preset}-{players}.safetensors"
    return path if preset in PRESETS and path.exists() else None


def agent_file(agent: AgentLike, rules: Rules, players: int) -> Path | None:
    """The file of weights that the name stands for, if it stands for one."""
    if not isinstance(agent, str | os.PathLike):
        return None
    word = _built_in(agent)
    if word == "trained":
        if shipped := shipped_network(rules, players):
            return shipped
        raise HotDogError(
            f"no trained agent is shipped for {players} players under the rules {label(rules)}: "
            "there is one for each preset at two players, and for standard at three and four. "
            "Use odds, or make one with hotdog train"
        )
    if word is not None or not str(agent) or not os.path.exists(agent):
        return None
    path = Path(agent)
    if path.is_dir() and not (path / RUN_AGENT).exists():
        raise HotDogError(f"the folder {path} holds no {RUN_AGENT}: it is not a run with an agent")
    return path / RUN_AGENT if path.is_dir() else path


def module_of(agent: AgentLike) -> ModuleType | None:
    """The module that a loaded `package.module:name` came from."""
    match = _IMPORTED.fullmatch(agent) if isinstance(agent, str) else None
    return sys.modules.get(match["module"]) if match else None


def file_hash(agent: AgentLike, rules: Rules, players: int) -> str | None:
    """The SHA-256 of a loaded agent's file, or of the module that it was imported from."""
    path = agent_file(agent, rules, players)
    if path is None and (source := getattr(module_of(agent), "__file__", None)):
        path = Path(source)
    if path is None or not path.is_file():
        return None
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _built_in(agent: AgentLike) -> str | None:
    word = agent.strip().lower() if isinstance(agent, str) else ""
    return word if word in BUILT_IN or word.partition(":")[0] == "threshold" else None


def _threshold(word: str) -> int:
    digits = word.partition(":")[2].strip()
    if re.fullmatch(r"[0-9]{1,8}", digits) and int(digits) <= SCORE_CAP:
        return int(digits)
    raise HotDogError(
        f"the agent {word!r} needs a whole score of up to {SCORE_CAP:,}, as in threshold:6"
    )


def _imported(name: str, module: str, attribute: str, rules: Rules, players: int) -> Any:
    if os.getcwd() not in sys.path and "" not in sys.path:
        sys.path.append(os.getcwd())  # a command, unlike a script, does not look there by itself
    try:
        thing: Any = importlib.import_module(module)
        for part in attribute.split("."):
            thing = getattr(thing, part)
    except Exception as error:
        raise HotDogError(
            f"cannot load the agent {name}: {type(error).__name__}: {error}"
        ) from error
    if not is_policy(thing) and callable(thing):
        try:
            thing = thing(rules=rules, num_players=players)
        except Exception as error:
            raise HotDogError(
                f"the agent {name}, called as a factory with rules= and num_players=, raised "
                f"{type(error).__name__}: {error}. (To play a plain function of one observation, "
                "wrap it in hotdog_agents.FunctionPolicy.)"
            ) from error
    if not is_policy(thing):
        raise HotDogError(
            f"the agent {name} gave {brief(thing)}, which has no probabilities(observations, masks)"
        )
    return thing
