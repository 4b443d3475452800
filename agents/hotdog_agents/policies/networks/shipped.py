"""The networks that come with the package, and the names that they go by.

`trained` is the newest network for the game in hand. `trained:young` is that of a preset, whatever
the game. Either may end in a release, such as `@0.2`, for the network that it had. Each file is
named after the release that brought it, and serves the later ones until one brings a better.
"""

import re
from pathlib import Path

from hotdog_agents.solver.storage import SHIPPED
from hotdog_env import HotDogError
from hotdog_env.game.rules import PRESETS, Rules, label, without_round_limit

RELEASES = ("0.1", "0.2", "0.3", "0.4")  # the oldest first
SHIPPED_NAME = re.compile(
    rf"trained(:(?P<preset>{'|'.join(map(re.escape, PRESETS))}))?(@(?P<release>[0-9.]+))?"
)


def shipped_network(rules: Rules, players: int, release: str = RELEASES[-1]) -> Path | None:
    """The file of the agent `trained` for this game in one of `RELEASES`; None if it had none."""
    preset = label(without_round_limit(rules))
    if preset not in PRESETS:
        return None
    up_to_then = RELEASES[: RELEASES.index(release) + 1]
    files = [SHIPPED / f"trained-{each}-{preset}-{players}.safetensors" for each in up_to_then]
    return next((path for path in reversed(files) if path.exists()), None)


def as_of_release(name: str, release: str) -> str:
    """An agent's name that goes on meaning what `name` meant in that release."""
    shipped = SHIPPED_NAME.fullmatch(name.strip().lower())
    return f"{shipped.string}@{release}" if shipped and not shipped["release"] else name


def file_of_shipped(agent: str, rules: Rules, players: int) -> Path | None:
    """The file that a built-in agent's name stands for in this game; None if it is no network.

    Raises:
        HotDogError: It is one, and none is shipped for this game.
    """
    if agent == "generalist":
        return (
            SHIPPED / f"generalist-0.4-{'hidden' if rules.hidden else 'open'}-{players}.safetensors"
        )
    if not (name := SHIPPED_NAME.fullmatch(agent)):
        return None

    release = name["release"] or RELEASES[-1]
    if release not in RELEASES:
        raise HotDogError(f"{name.string} names no release: they are {', '.join(RELEASES)}")
    trained_on = Rules.load(name["preset"] or rules)
    if path := shipped_network(trained_on, players, release):
        return path
    if having := [each for each in RELEASES if shipped_network(trained_on, players, each)]:
        advice = f"the first release with one is {having[0]}"
    else:
        advice = (
            "each preset has one. For other rules use generalist or odds, or make one with "
            "hotdog train"
        )
    raise HotDogError(
        f"no {name.string} agent is shipped for {players} players under the rules "
        f"{label(trained_on)}: {advice}"
    )
