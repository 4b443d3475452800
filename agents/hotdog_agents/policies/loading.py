"""From an agent's name to a policy, and to the file that the name stands for."""

import hashlib
import os
import re
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from hotdog_agents.policies.networks.agent_file import read_agent_file, stored_class
from hotdog_agents.policies.networks.network import Network, check_trained_for
from hotdog_agents.policies.networks.shipped import SHIPPED_NAME, file_of_shipped
from hotdog_agents.policies.optimal import OneHandOptimal, Optimal
from hotdog_agents.policies.scripted.baselines import Random, Threshold
from hotdog_agents.policies.scripted.odds import Odds
from hotdog_agents.policies.table import is_table_file, load_table
from hotdog_agents.policies.text.chat import is_chat_name, load_chat
from hotdog_agents.policies.trust import IMPORT_PATH, import_object, trusted_class, trusting_code
from hotdog_agents.solver.loading import load_one_hand, load_value_function
from hotdog_agents.solver.model.size import is_one_hand, two_player_rules
from hotdog_agents.solver.model.value_function import ValueFunction
from hotdog_agents.trainer import responses
from hotdog_env.game.rules import SCORE_CAP, Rules, RulesLike, check_players
from hotdog_env.observation.layout import Layout
from hotdog_env.rollout.policy import AgentLike, AnyPolicy, is_policy
from hotdog_env.support.errors import HotDogError, brief, suggestion
from hotdog_env.support.extras import require_extra
from hotdog_env.support.files import StrPath
from hotdog_env.support.progress import Progress, silent

BUILT_IN = ("random", "threshold:N", "odds", "optimal", "trained", "chat:MODEL")
RUN_AGENT = "agent.safetensors"  # the latest agent in a run folder


def load_agent(
    agent: AgentLike,
    rules: RulesLike = "standard",
    num_players: int = 2,
    *,
    allow_other_rules: bool = False,
    trust_code: bool = False,
) -> Any:
    """Load the policy that a name or a path stands for.

    A Stable-Baselines3 `.zip` and its statistics hold pickles, and `package.module:name` imports a
    module. Both run code, so load only what you trust.

    Args:
        agent: One of these.

            - `"random"`: uniform over the legal actions.
            - `"threshold:N"`: draws until its score is N or more.
            - `"odds"`: weighs the dice, the rivals' scores and the chance of poop.
            - `"optimal"`: the solver, for two players or `poker-hand`. New rules are solved first.
            - `"trained"`: a shipped network, for the presets. `"trained:young"` is that preset's,
              under any rules that it fits, and `"trained@0.2"` is that of release 0.2.
            - `"chat:MODEL"`: a language model at `OPENAI_BASE_URL`. `chat_agent` has its options.
            - The path of an agent file, a run folder or a Stable-Baselines3 `.zip`.
            - `"package.module:name"`: a policy, or a factory that is called as
              `name(rules=, num_players=)`. The current folder is searched too.
              `"package.module:name:text"` calls `name(text, rules=, num_players=)`.
            - A policy, which is returned as it is.
        rules: A preset's name, the path of a rules file, or a `Rules`.
        num_players: 2 to 4.
        allow_other_rules: Let a network try rules that it was not trained on, if their
            observations have the same layout.
        trust_code: Let the run folder or agent file of a user's own algorithm import and run the
            class that it names. `"package.module:Class:PATH"` allows just that class.

    Returns:
        An object whose `probabilities(observations, masks)` maps float32 (n, features) and
        int8 (n, 5) to (n, 5) probabilities. An agent with memory has `probabilities_at` instead.

    Raises:
        HotDogError: The agent is unknown or damaged, does not fit the rules or the number of
            players, or needs an extra that is not installed.
    """
    rules = Rules.load(rules)
    players = check_players(num_players)
    value_function = value_function_for([agent], rules, players)
    with trusting_code(trust_code):
        return load_policy(agent, rules, players, value_function, allow_other_rules)


def value_function_for(
    agents: Sequence[AgentLike], rules: Rules, players: int, progress: Progress = silent
) -> ValueFunction | None:
    """Load the one value function that all the `optimal` among these agents are to share.

    Args:
        agents: The agents that are about to be loaded.
        rules: The rules that they will play.
        players: The number of seats.
        progress: Told about the solving, if these rules are not solved yet.

    Returns:
        The value function, or None if no agent needs one.

    Raises:
        HotDogError: There are more than two players, or the rules are too large to solve.
    """
    if not any(_built_in_name(agent) == "optimal" for agent in agents):
        return None
    if is_one_hand(rules, players):
        load_one_hand(rules, players, progress)  # it is cached for `load_policy`
        return None
    return load_value_function(two_player_rules(rules, players, "the agent optimal"), progress)


def load_policy(
    agent: AgentLike,
    rules: Rules,
    players: int,
    value_function: ValueFunction | None,
    allow_other_rules: bool = False,
) -> AnyPolicy:
    """Do what `load_agent` does, for a caller that holds the value function. This never solves.

    Args:
        agent: As for `load_agent`.
        rules: The rules that it will play.
        players: The number of seats.
        value_function: What `optimal` plays by, as from `value_function_for`. No other agent
            needs it.
        allow_other_rules: As for `load_agent`.

    Returns:
        The policy.

    Raises:
        HotDogError: As for `load_agent`.
    """
    if is_policy(agent):
        return agent  # type: ignore[return-value]
    if not isinstance(agent, str | os.PathLike):
        raise HotDogError(
            f"{brief(agent)} is not an agent: give a name, a path, or an object with a method "
            "probabilities(observations, masks). FunctionPolicy wraps a plain function"
        )
    name = str(agent)
    if is_chat_name(agent):
        return load_chat(name, rules, players)
    if _built_in_name(agent) and os.path.isfile(os.path.join(name, RUN_AGENT)):
        advice = f"for the run folder of that name, write {path_as_agent(name)}"
        warnings.warn(f"{name} is the built-in agent: {advice}", stacklevel=1)
    if path := _weights_file(agent, rules, players):
        # Naming a preset's network is asking for it to try these rules.
        is_shipped = _built_in_name(agent) is not None
        return _from_weights(path, name, rules, players, allow_other_rules or is_shipped)
    if built_in := _built_in_name(agent):
        return _from_built_in_name(built_in, rules, players, value_function)
    if import_path := IMPORT_PATH.fullmatch(name):
        return _from_import_path(import_path, rules, players, allow_other_rules)
    raise HotDogError(
        f"unknown agent {name!r}{suggestion(name, BUILT_IN)}: there is no such file or folder, and "
        f"the other agents are {', '.join(BUILT_IN)} and package.module:name"
    )


def module_of(agent: AgentLike) -> ModuleType | None:
    """The module that a loaded `package.module:name` came from; None for any other agent."""
    import_path = _import_path(agent)
    return sys.modules.get(import_path["module"]) if import_path else None


def runs_stored_class(agent: AgentLike, rules: Rules, players: int) -> bool:
    """Whether it is a file or folder that only the code of its algorithm can play."""
    path = _weights_file(agent, rules, players)
    return path is not None and stored_class(path) is not None


def argument_of(agent: object) -> str | None:
    """The argument of `package.module:name:argument`; None for any other agent."""
    import_path = _import_path(agent)
    return import_path["argument"] if import_path else None


def _import_path(agent: object) -> re.Match[str] | None:
    if isinstance(agent, str) and _built_in_name(agent) is None:
        return IMPORT_PATH.fullmatch(agent)
    return None


def file_hash(agent: AgentLike, rules: Rules, players: int) -> str | None:
    """Identify a loaded agent by the file that it came from.

    Args:
        agent: The agent, as it was named.
        rules: The rules that it was loaded for, which decide the file of `trained`.
        players: The number of seats, likewise.

    Returns:
        The SHA-256 of its weights' file, else of the file that its argument names, else of its
        module; in hexadecimal. None if it has none of them.
    """
    path = _weights_file(agent, rules, players)
    if path is None and (argument := argument_of(agent)):
        path = next(filter(os.path.isfile, (Path(argument), Path(argument, RUN_AGENT))), None)
    if path is None and (source := getattr(module_of(agent), "__file__", None)):
        path = Path(source)
    if path is None or not path.is_file():
        return None
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _built_in_name(agent: AgentLike) -> str | None:
    """The agent's name in lower case, if it is a built-in one. These come before any file."""
    if not isinstance(agent, str):
        return None
    name = agent.strip().lower()
    takes_more = name.partition(":")[0] == "threshold" or SHIPPED_NAME.fullmatch(name)
    return name if name in BUILT_IN or takes_more or is_chat_name(agent) else None


def _weights_file(agent: AgentLike, rules: Rules, players: int) -> Path | None:
    """The agent file or zip that the name stands for, if it stands for one."""
    if not isinstance(agent, str | os.PathLike):
        return None
    built_in = _built_in_name(agent)
    if built_in and (shipped := SHIPPED_NAME.fullmatch(built_in)):
        return file_of_shipped(shipped, rules, players)
    if built_in is not None or not os.path.exists(agent):
        return None
    path = Path(agent)
    if not path.is_dir():
        return path
    if not (path / RUN_AGENT).exists():
        raise HotDogError(f"the folder {path} holds no {RUN_AGENT}: it is not a run with an agent")
    return path / RUN_AGENT


def _from_weights(
    path: Path, name: str, rules: Rules, players: int, allow_other_rules: bool
) -> AnyPolicy:
    if path.suffix.lower() == ".zip":
        require_extra("train", "a Stable-Baselines3 .zip")
        from hotdog_agents.policies.networks.sb3_zip import load_zip  # it imports torch

        return load_zip(path, rules, players, allow_other_rules)
    if is_table_file(path):
        return load_table(path, name, rules, players)
    return _from_agent_file(path, name, rules, players, allow_other_rules)


def _from_agent_file(
    path: Path, name: str, rules: Rules, players: int, allow_other_rules: bool, algo: Any = None
) -> AnyPolicy:
    """`algo` is the class that the user has named for it, if any."""
    stored = read_agent_file(path, name)
    check_trained_for(stored.layout, name, rules, players, allow_other_rules)
    if isinstance(stored, Network):
        return stored
    algo = algo or trusted_class(stored.algorithm, name)
    policy: AnyPolicy = responses(f"the agent {name}").rebuild_agent(stored, algo)
    return policy


def _from_built_in_name(
    name: str, rules: Rules, players: int, value_function: ValueFunction | None
) -> AnyPolicy:
    if name == "random":
        return Random()
    if name == "odds":
        return Odds(Layout(rules, players))
    if name == "optimal" and is_one_hand(rules, players):
        return OneHandOptimal(rules, load_one_hand(rules, players))
    if name == "optimal":
        assert value_function is not None, "value_function_for gives one for optimal"
        return Optimal(value_function)
    return Threshold(_target_score(name), Layout(rules, players))


def _target_score(name: str) -> int:
    """The N of `threshold:N`."""
    digits = name.partition(":")[2].strip()
    if re.fullmatch(r"[0-9]{1,8}", digits) and int(digits) <= SCORE_CAP:
        return int(digits)
    raise HotDogError(
        f"the agent {name!r} needs a whole score of up to {SCORE_CAP:,}, as in threshold:6"
    )


def _from_import_path(
    import_path: re.Match[str], rules: Rules, players: int, allow_other_rules: bool
) -> AnyPolicy:
    name = import_path.string
    arguments = [import_path["argument"]] if import_path["argument"] else []
    found = import_object(name[: import_path.end("attribute")], "the agent")
    if isinstance(found, type) and hasattr(found, "iterate"):  # it is an `Algorithm`
        path = _weights_file(Path(*arguments), rules, players) if arguments else None
        if path is None:
            raise HotDogError(
                f"{name} names an algorithm, so it must end in :PATH, of a run or its agent"
            )
        return _from_agent_file(path, name, rules, players, allow_other_rules, found)
    if arguments and is_policy(found):
        raise HotDogError(f"the agent {name} is a policy already, so it cannot take an argument")
    if not is_policy(found) and callable(found):
        try:
            found = found(*arguments, rules=rules, num_players=players)
        except Exception as error:
            raise HotDogError(
                f"the agent {name}, called as a factory with rules= and num_players=, raised "
                f"{type(error).__name__}: {error}. (To play a plain function of one observation, "
                "wrap it in hotdog_agents.FunctionPolicy.)"
            ) from error
    if not is_policy(found):
        raise HotDogError(
            f"the agent {name} gave {brief(found)}, which has no probabilities(observations, masks)"
        )
    policy: AnyPolicy = found
    return policy


def names_a_file(agent: str) -> bool:
    """Whether a name would stand for a file or a folder, if there were one of that name."""
    return _built_in_name(agent) is None


def path_as_agent(path: StrPath) -> str:
    """A path as a user must type it: `./trained`, where `trained` would mean something else."""
    text = os.fspath(path)
    is_plain = names_a_file(text) and not text.startswith("-") and text.strip().lower() != "self"
    return text if is_plain else os.path.join(os.curdir, text)
