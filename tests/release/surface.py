"""Descriptions of the public surface: signatures, flags and routes."""

import argparse
import dataclasses
import enum
import importlib
import importlib.util
import inspect
import json
import time
from importlib.metadata import entry_points
from unittest import mock

import gymnasium
import pytest

from serving import serving

# Each public module, and the optional library that it needs.
MODULES = {
    "hotdog_env": None,
    "hotdog_env.hotdog_v0": None,
    "hotdog_env.hotdog_v1": None,
    "hotdog_env.jax": "jax",
    "hotdog_env.jaxmarl": "jaxmarl",
    "hotdog_agents.jax": "jax",
    "hotdog_agents.minari": "minari",
    "hotdog_env.sb3": None,
    "hotdog_env.tianshou": None,
    "hotdog_agents": None,
    "hotdog_train": None,
    "hotdog_train.rllib": "ray",
}
# The package makes these from its own internals, so their constructors are not public.
NOT_CONSTRUCTED = ("BatchStep", "GameRecord", "JaxAgent", "State", "MemoryPolicy", "Policy")
REQUIRED = "<required>"


def is_installed(library):
    return library is None or importlib.util.find_spec(library) is not None


def default_of(value):
    if value is inspect.Parameter.empty:
        return REQUIRED
    return "<function>" if inspect.isfunction(value) else repr(value)


def signature_of(function):
    """[name, kind, default] for each parameter."""
    parameters = inspect.signature(function).parameters.values()
    return [[each.name, each.kind.name, default_of(each.default)] for each in parameters]


def class_of(kind, inherited):
    """A class's constructor, methods and attributes. `inherited` adds those from libraries."""
    found = {}
    if issubclass(kind, enum.Enum):
        return {member.name: member.value for member in kind}
    if issubclass(kind, ValueError):
        return {"()": "a ValueError"}
    if kind.__name__ not in NOT_CONSTRUCTED:
        found["()"] = signature_of(kind)
    if dataclasses.is_dataclass(kind):
        found |= {field.name: "attribute" for field in dataclasses.fields(kind)}
    for base in kind.__mro__:
        for name in vars(base) if inherited or base.__module__.startswith("hotdog") else ():
            member = inspect.getattr_static(kind, name)
            is_method = inspect.isfunction(member) or isinstance(member, classmethod | staticmethod)
            found.setdefault(name, signature_of(getattr(kind, name)) if is_method else "attribute")
    return {name: part for name, part in found.items() if not name.startswith("_")}


def signatures(module_name, inherited=False):
    """By dotted name: a signature, an enum member's value, or a word for what it is."""
    module = importlib.import_module(module_name)
    things = {name: getattr(module, name) for name in module.__all__}
    if module_name == "hotdog_env":
        things["make"] = type(gymnasium.make("HotDog-v1").unwrapped)
        things["make_vec"] = type(gymnasium.make_vec("HotDog-v1"))
    found = {}
    for name, thing in things.items():
        if inspect.isclass(thing):
            found |= {f"{name}.{key}": part for key, part in class_of(thing, inherited).items()}
        else:
            found[name] = "module" if inspect.ismodule(thing) else signature_of(thing)
    return found


def broken_calls(released, current):
    """Why a call that fitted the released signature might not fit the current one."""
    by_name = {name: (kind, default) for name, kind, default in current}
    for place, (name, kind, default) in enumerate(released):
        if kind.startswith("VAR_"):
            if kind not in (now for now, _ in by_name.values()):
                yield f"{name} is gone"
        elif name not in by_name:
            yield f"{name} is gone"
        elif kind != "KEYWORD_ONLY" and current[place : place + 1] != [
            [name, kind, by_name[name][1]]
        ]:
            yield f"{name} has moved"
        elif default not in (REQUIRED, by_name[name][1]):
            yield f"{name} has another default"
    known = {name for name, _, _ in released}
    for name, kind, default in current:
        if name not in known and default == REQUIRED and not kind.startswith("VAR_"):
            yield f"{name} is new and required"


def parser_used_by(program):
    """The parser that a program hands its command line to."""
    stop = {"autospec": True, "side_effect": SystemExit}
    with (
        mock.patch.object(argparse.ArgumentParser, "parse_known_args", **stop) as parse,
        pytest.raises(SystemExit),
    ):
        program()
    return parse.call_args.args[0]


def flags_of(parser, command):
    found, positionals = {}, 0
    for action in parser._actions:  # argparse has no public list of them
        if isinstance(action.choices, dict):
            for name, subparser in action.choices.items():
                found |= flags_of(subparser, f"{command} {name}")
            continue
        about = {key: getattr(action, key) for key in ("default", "nargs", "const", "required")}
        positionals += not action.option_strings
        for flag in action.option_strings or [f"argument {positionals}"]:
            found[f"{command} {flag}"] = about
    return found


def flags():
    """Every flag of `hotdog`, and of a script that calls `run_script`."""
    from hotdog_train import run_script

    (command,) = entry_points(group="console_scripts", name="hotdog")
    of_command = flags_of(parser_used_by(command.load()), "hotdog")
    of_script = flags_of(parser_used_by(lambda: run_script(flags)), "script")
    return json.loads(json.dumps(of_command | of_script))


def key_paths(value, path=""):
    """The keys of a JSON value at every depth, such as ".frames.players.score"."""
    if isinstance(value, dict):
        below = (key_paths(part, f"{path}.{key}") for key, part in value.items())
    else:
        below = (key_paths(part, path) for part in (value if isinstance(value, list) else ()))
    return {path}.union(*below)


def routes(folder):
    """Play one seeded game in the browser's way. By route: the status and the keys of its reply."""
    replies = {}
    with serving(folder, "--seed", "3") as server:
        replies["GET /"] = {"status": server.raw("/")[0]}
        replies["GET /api/options"] = server.call("options")
        view = server.call("games", {"rules": "no-refill", "agents": ["threshold:6"]})
        replies["POST /api/games"] = view
        game = f"games/{view['id']}"
        while not view["over"]:
            move = {"turn": view["turn"], "action": max(view["actions"], default=0), "skip": True}
            view = server.call(f"{game}/moves?since=1", move)
        replies["POST /api/games/ID/moves"] = view
        replies["GET /api/games/ID"] = server.call(game)
        while (advice := server.call(f"{game}/coach"))["solver"] == "pending":
            time.sleep(0.05)
        replies["GET /api/games/ID/coach"] = advice
        status, record = server.raw(f"/api/{game}/record")
        replies["GET /api/games/ID/record"] = {"status": status}
        replies["POST /api/replays"] = server.call("replays?game=1", record)
        listed = replies["POST /api/records"] = server.call("records", record)
        replies["GET /api/records/ID"] = server.call(f"records/{listed['id']}?game=1")
        replies["POST /api/records/ID/replays"] = server.call(f"records/{listed['id']}/replays", "")
        hidden = server.call("games", {"rules": "poker", "agents": ["threshold:6"]})
        replies["POST /api/games, of poker"] = hidden
        replies["POST /api/unfinished"] = server.call("unfinished", {"ids": [hidden["id"]]})
    return {
        route: {"status": reply["status"], "keys": sorted(key_paths(reply) - {""})}
        for route, reply in replies.items()
    }
