"""The door: from whatever a user names to a policy that is known to fit the game.

Nothing further in sees a name or a path, and nothing else decides whose code may run.
"""

import contextlib
import dataclasses
import hashlib
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from hotdog_agents.policies.networks.agent_file import metadata_of, read_agent_file, stored_game
from hotdog_agents.policies.networks.network import Network
from hotdog_agents.policies.networks.shipped import SHIPPED_NAME, file_of_shipped
from hotdog_agents.policies.optimal import Optimal
from hotdog_agents.policies.scripted.baselines import Random, Threshold
from hotdog_agents.policies.scripted.odds import Odds
from hotdog_agents.policies.table import TABLE_FORMAT, TablePolicy, load_table
from hotdog_agents.policies.text.chat import CHAT_PREFIX, chat_agent
from hotdog_agents.policies.text.policy import TextPolicy
from hotdog_agents.policies.trust import IMPORT_PATH, import_object, trusted_class
from hotdog_agents.solver.solution import load_equilibrium, load_value_function
from hotdog_agents.trainer import responses
from hotdog_env.game.rules import (
    MIN_PLAYERS,
    SCORE_CAP,
    Rules,
    RulesLike,
    check_players,
    label,
    without_round_limit,
)
from hotdog_env.observation.layout import PORTABLE, Layout
from hotdog_env.rollout.policy import AgentLike, AnyPolicy, is_policy, name_of
from hotdog_env.support.common import Progress, silent
from hotdog_env.support.errors import HotDogError, brief, require_extra, suggestion, switch
from hotdog_env.support.files import StrPath

BUILT_IN = (
    "random",
    "threshold:N",
    "odds",
    "optimal",
    "trained",
    "generalist",
    "chat:MODEL",
    "hf:MODEL",
)
LOCAL_PREFIX = "hf:"
BUILT_IN_PREFIX = "built-in:"  # says that a name is no path, where it could be either
RUN_AGENT = "agent.safetensors"  # the latest agent in a run folder

# For each `chat_options` block that is open: its options, and the models that were loaded in it.
_chat_blocks: list[tuple[dict[str, Any], dict[object, TextPolicy]]] = []


def load_agent(
    agent: AgentLike,
    rules: RulesLike = "standard",
    num_players: int = 2,
    *,
    allow_other_rules: bool = False,
    trust_code: bool = False,
    progress: Progress = silent,
) -> Any:
    """Load the policy that a name or a path stands for, and check that it fits the game.

    Args:
        agent: One of these.

            - `"random"`: uniform over the legal actions.
            - `"threshold:N"`: draws until its score is N or more.
            - `"odds"`: weighs the dice, the rivals' scores and the chance of poop.
            - `"optimal"`: the solver, for two players or small games with hidden coins. New rules
              are solved first.
            - `"trained"`: a shipped network, for the presets. `"trained:young"` is that preset's,
              under any rules that it fits, and `"trained@0.2"` is that of release 0.2.
            - `"generalist"`: a shipped network that was trained on many rules, for house rules.
            - `"chat:MODEL"`: a language model at `OPENAI_BASE_URL`. `chat_agent` has its options.
            - `"hf:MODEL"`: a Hugging Face model that runs here, by its name or folder.
            - The path of an agent file, a run folder or a Stable-Baselines3 `.zip`.
            - `"package.module:name"`: a policy, or a factory that is called as
              `name(rules=, num_players=)`. The current folder is searched too.
              `"package.module:name:text"` calls `name(text, rules=, num_players=)`.
            - A policy. One that was made for another game is refused.

            If a run folder has a built-in agent's name, write `"./odds"` or `"built-in:odds"`.
        rules: A preset's name, the path of a rules file, or a `Rules`.
        num_players: 2 to 4.
        allow_other_rules: Let a network try rules that it was not trained on, if their
            observations have the same layout.
        trust_code: Let a file run the code that it names or holds, such as the class of a user's
            own algorithm. `"package.module:Class:PATH"` allows just that class.
        progress: Called as `progress(what, done, total)` while a game is solved for `optimal`.

    Returns:
        An object whose `probabilities(observations, masks)` maps float32 (n, features) and
        int8 (n, 5) to (n, 5) probabilities. An agent with memory has `probabilities_at` instead.

    Raises:
        HotDogError: The agent is unknown or damaged, does not fit the rules or the number of
            players, or needs an extra that is not installed.
    """
    game = Layout(Rules.load(rules), check_players(num_players))
    trust_code = switch("trust_code", trust_code)
    if is_policy(agent):
        return _fitted(agent, name_of(agent), game, allow_other_rules)
    if not isinstance(agent, str | os.PathLike):
        raise HotDogError(
            f"{brief(agent)} is not an agent: give a name, a path, or an object with a method "
            "probabilities(observations, masks). FunctionPolicy wraps a plain function"
        )
    name = str(agent)
    if built_in := _built_in_name(agent):
        if os.path.isfile(os.path.join(name, RUN_AGENT)):
            raise HotDogError(
                f"{name} is both a built-in agent and a run folder here: write "
                f"{path_as_agent(name)} for the folder, or {BUILT_IN_PREFIX}{name} for the other"
            )
        return _built_in(built_in, game, progress)
    if os.path.exists(agent):
        return _from_file(_file_in(agent), name, game, allow_other_rules, trust_code)
    if import_path := IMPORT_PATH.fullmatch(name):
        return _from_import_path(import_path, game, allow_other_rules)
    raise HotDogError(
        f"unknown agent {name!r}{suggestion(name, BUILT_IN)}: there is no such file or folder, and "
        f"the other agents are {', '.join(BUILT_IN)} and package.module:name"
    )


def load_agents(
    agents: Sequence[AgentLike],
    rules: Rules,
    num_players: int,
    progress: Progress,
    allow_other_rules: bool,
    trust_code: bool,
) -> list[AnyPolicy]:
    """`load_agent` for each. One that is listed several times is loaded once."""
    keys = [agent if isinstance(agent, str | os.PathLike) else id(agent) for agent in agents]
    options = {"allow_other_rules": allow_other_rules, "trust_code": trust_code}
    loaded = {
        key: load_agent(agent, rules, num_players, progress=progress, **options)
        for key, agent in dict(zip(keys, agents, strict=True)).items()
    }
    return [loaded[key] for key in keys]


def game_of(
    agents: Sequence[object],
    rules: RulesLike | None,
    num_players: int | None,
    allow_other_rules: bool = False,
) -> tuple[Rules, int]:
    """The rules and the number of players: as given, or as the agents were made, or the default.

    Policies and files may know their game, and none is loaded here. With `allow_other_rules` their
    rules are not taken. The default is two players under `standard`.

    Raises:
        HotDogError: Something is left to the agents, and they disagree.
    """
    known = {name_of(agent): game for agent in agents if (game := _own_game(agent))}  # type: ignore[arg-type]

    def agreed(what: str, flag: str, described: Callable[[Layout], object]) -> Layout:
        if len({described(game) for game in known.values()}) > 1:
            listed = "; ".join(f"{name}: {described(game)}" for name, game in known.items())
            raise HotDogError(f"the agents disagree on {what} ({listed}): choose with {flag}")
        return next(iter(known.values()), Layout(Rules(), MIN_PLAYERS))

    if rules is None and not allow_other_rules:
        rules = agreed(
            "the rules", "--rules", lambda game: label(without_round_limit(game.rules))
        ).rules
    if num_players is None:
        num_players = agreed(
            "the number of players", "--players", lambda game: game.num_players
        ).num_players
    return Rules() if rules is None else Rules.load(rules), check_players(num_players)


def _own_game(agent: object) -> Layout | None:
    if not isinstance(agent, str | os.PathLike):
        layout = getattr(agent, "layout", None)
        return layout if isinstance(layout, Layout) else None
    if _built_in_name(agent):
        return None
    path = Path(argument_of(agent) or agent) if not os.path.exists(agent) else Path(agent)
    return stored_game(path / RUN_AGENT if os.path.isdir(path) else path)


def _fitted(policy: Any, name: str, game: Layout, allow_other_rules: bool) -> AnyPolicy:
    """Check a policy that knows its game, which it says by having a `Layout` as its `layout`."""
    made_for = getattr(policy, "layout", None)
    if isinstance(made_for, Layout):
        may_try = getattr(policy, "may_try_other_rules", False)
        if type(policy) is Network and made_for.features == PORTABLE:
            made_for = _portable_for(made_for, name, game.rules)
        _check_game(made_for, name, game, may_try, allow_other_rules)
        is_adapted = made_for.features == PORTABLE or not _same_game(made_for.rules, game.rules)
        if type(policy) is Network and is_adapted:
            policy = policy.for_rules(game.rules)  # for wherever it is seated next
    fitted: AnyPolicy = policy
    return fitted


def _portable_for(layout: Layout, name: str, rules: Rules) -> Layout:
    """A portable network's layout under other rules. Raises `HotDogError` if it has none."""
    if layout.rules.hidden != rules.hidden:
        coins = "hidden" if layout.rules.hidden else "open"
        raise HotDogError(
            f"the agent {name} plays any rules with {coins} coins, but not {label(rules)}"
        )
    return dataclasses.replace(layout, rules=rules)


def _check_game(made_for: Layout, name: str, game: Layout, may_try: bool, allowed: bool) -> None:
    """Refuse another game, unless the agent `may_try` other rules and the user has `allowed` it."""
    made, made_on = ("trained", "trained on") if may_try else ("made", "made for")
    if made_for.num_players != game.num_players:
        raise HotDogError(
            f"the agent {name} was {made} for {made_for.num_players} players, "
            f"not {game.num_players}"
        )
    if _same_game(made_for.rules, game.rules):
        return
    origin = f"the agent {name} was {made_on} the rules {label(made_for.rules)}"
    if not may_try:
        raise HotDogError(f"{origin}, not {label(game.rules)}: make it for these")
    if dataclasses.replace(made_for, rules=game.rules).slices != made_for.slices:
        raise HotDogError(
            f"{origin}, whose observation layout does not fit the rules {label(game.rules)}"
        )
    if not allowed:
        raise HotDogError(
            f"{origin}, not {label(game.rules)}; to let it try them, pass --allow-other-rules "
            "(allow_other_rules=True in Python)"
        )


def _same_game(rules: Rules, others: Rules) -> bool:
    return without_round_limit(rules) == without_round_limit(others)


def module_of(agent: AgentLike) -> ModuleType | None:
    """The module that a loaded `package.module:name` came from; None for any other agent."""
    import_path = _import_path(agent)
    return sys.modules.get(import_path["module"]) if import_path else None


def argument_of(agent: object) -> str | None:
    """The argument of `package.module:name:argument`; None for any other agent."""
    import_path = _import_path(agent)
    return import_path["argument"] if import_path else None


def _import_path(agent: object) -> re.Match[str] | None:
    if isinstance(agent, str) and _built_in_name(agent) is None:
        return IMPORT_PATH.fullmatch(agent)
    return None


def file_hash(agent: AgentLike, rules: Rules, players: int) -> str | None:
    """The SHA-256 of the file that an agent of this game came from, if any, in hexadecimal.

    That is its weights' file, or else the file that its argument names, or else its module.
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


def _built_in_name(agent: object) -> str | None:
    """The agent's name in its usual spelling, if it is a built-in one."""
    if not isinstance(agent, str):
        return None
    given = agent.strip().removeprefix(BUILT_IN_PREFIX)
    if _is_model(given):
        return given  # a model's name keeps its letter case
    name = given.lower()
    takes_more = name.partition(":")[0] == "threshold" or SHIPPED_NAME.fullmatch(name)
    return name if name in BUILT_IN or takes_more else None


def _weights_file(agent: AgentLike, rules: Rules, players: int) -> Path | None:
    """The agent file or zip that the name stands for, if it stands for one."""
    if built_in := _built_in_name(agent):
        return file_of_shipped(built_in, rules, players)
    is_there = isinstance(agent, str | os.PathLike) and os.path.exists(agent)
    return _file_in(agent) if is_there else None  # type: ignore[arg-type]


def _file_in(path: StrPath) -> Path:
    """The file itself, or the agent of a run folder."""
    if not os.path.isdir(path):
        return Path(path)
    if not Path(path, RUN_AGENT).exists():
        raise HotDogError(f"the folder {path} holds no {RUN_AGENT}: it is not a run with an agent")
    return Path(path, RUN_AGENT)


def _from_file(
    path: Path, name: str, game: Layout, allow_other_rules: bool, trust_code: bool, algo: Any = None
) -> AnyPolicy:
    """`algo` is the class that the user has named for it, if any."""
    if path.suffix.lower() == ".zip":
        require_extra("train", "a Stable-Baselines3 .zip")
        from hotdog_agents.policies.networks.sb3_zip import load_zip  # it imports torch

        return load_zip(path, game, allow_other_rules, trust_code)
    if metadata_of(path).get("format") == TABLE_FORMAT:
        _check_game(stored_game(path) or game, name, game, may_try=False, allowed=False)
        return load_table(path, name, game)
    stored = read_agent_file(path, name)
    if isinstance(stored, Network):
        return _fitted(stored, name, game, allow_other_rules)
    _check_game(stored.layout, name, game, may_try=True, allowed=allow_other_rules)
    algo = algo or trusted_class(stored.algorithm, name, trust_code)
    policy: AnyPolicy = responses(f"the agent {name}").rebuild_agent(stored, algo)
    with contextlib.suppress(AttributeError):  # so that it is checked wherever it is seated next
        if getattr(policy, "layout", None) is None:
            policy.layout = game  # type: ignore[union-attr]
    return policy


def _built_in(name: str, game: Layout, progress: Progress) -> AnyPolicy:
    rules, players = game.rules, game.num_players
    if _is_model(name):
        return _language_model(name, game)
    if path := file_of_shipped(name, rules, players):
        # Naming a preset's network is asking for it to try these rules.
        return _from_file(path, name, game, allow_other_rules=True, trust_code=False)
    if name == "random":
        return Random()
    if name == "odds":
        return Odds(game)
    if name == "optimal" and players > 2:
        return TablePolicy(rules, players, load_equilibrium(rules, players, progress).table, name)
    if name == "optimal":
        return Optimal(load_value_function(rules, progress))
    return Threshold(_target_score(name), game)


def _is_model(name: str | None) -> bool:
    return name is not None and name.lower().startswith((CHAT_PREFIX, LOCAL_PREFIX))


def _language_model(name: str, game: Layout) -> TextPolicy:
    options, loaded = _chat_blocks[-1] if _chat_blocks else ({}, {})
    kind, _, model = (part.strip() for part in name.partition(":"))
    key = kind.lower(), model, game
    if key not in loaded and f"{kind.lower()}:" == CHAT_PREFIX:
        loaded[key] = chat_agent(model, game.rules, game.num_players, **options)
    elif key not in loaded:
        require_extra("hf", f"the agent {name}")
        from hotdog_agents.policies.text.local import LocalModel

        loaded[key] = TextPolicy(
            LocalModel(model), game.rules, game.num_players, batched=True, name=name
        )
    return loaded[key]


@contextlib.contextmanager
def chat_options(**options: Any) -> Iterator[Iterable[TextPolicy]]:
    """Give each `chat:MODEL` in this `with` block these options. Yields the loaded models."""
    _chat_blocks.append((options, {}))
    try:
        yield _chat_blocks[-1][1].values()
    finally:
        _chat_blocks.pop()


def _target_score(name: str) -> int:
    """The N of `threshold:N`."""
    digits = name.partition(":")[2].strip()
    if re.fullmatch(r"[0-9]{1,8}", digits) and int(digits) <= SCORE_CAP:
        return int(digits)
    raise HotDogError(
        f"the agent {name!r} needs a whole score of up to {SCORE_CAP:,}, as in threshold:6"
    )


def _from_import_path(
    import_path: re.Match[str], game: Layout, allow_other_rules: bool
) -> AnyPolicy:
    name = import_path.string
    arguments = [import_path["argument"]] if import_path["argument"] else []
    found = import_object(name[: import_path.end("attribute")], "the agent")
    if isinstance(found, type) and hasattr(found, "iterate"):  # it is an `Algorithm`
        if not arguments or not os.path.exists(*arguments):
            raise HotDogError(
                f"{name} names an algorithm, so it must end in :PATH, of a run or its agent"
            )
        return _from_file(
            _file_in(*arguments), name, game, allow_other_rules, trust_code=False, algo=found
        )
    if arguments and is_policy(found):
        raise HotDogError(f"the agent {name} is a policy already, so it cannot take an argument")
    if not is_policy(found) and callable(found):
        try:
            found = found(*arguments, rules=game.rules, num_players=game.num_players)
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
    return _fitted(found, name, game, allow_other_rules)


def names_a_file(agent: str) -> bool:
    """Whether a name would stand for a file or a folder, if there were one of that name."""
    return _built_in_name(agent) is None


def path_as_agent(path: StrPath) -> str:
    """A path as a user must type it: `./trained`, where `trained` would mean something else."""
    text = os.fspath(path)
    is_plain = names_a_file(text) and not text.startswith("-") and text.strip().lower() != "self"
    return text if is_plain else os.path.join(os.curdir, text)


def runs_code(agent: object) -> bool:
    """Whether a name stands for code to import, or for a model to fetch or to pay for."""
    is_import = _import_path(agent) is not None and not os.path.exists(str(agent))
    return is_import or _is_model(_built_in_name(agent))
