"""The networks that come with the package, and the names that they go by.

`trained` is the newest network for the game in hand. `trained:young` is that of a preset, whatever
the game. Either may end in `@0.1`, for the network that release 0.1 had.
"""

import re
from pathlib import Path

from hotdog_agents.solver import SHIPPED
from hotdog_env.game import PRESETS, Rules, label, without_round_limit
from hotdog_env.support import HotDogError

FIRST_RELEASE = "0.1"
SHIPPED_NAME = re.compile(
    rf"trained(:(?P<preset>{'|'.join(map(re.escape, PRESETS))}))?(@(?P<release>[0-9.]+))?"
)


def shipped_network(rules: Rules, players: int, release: str | None = None) -> Path | None:
    """The file of the agent `trained` for this game, or None if none is shipped."""
    preset = label(without_round_limit(rules))
    prefix = "trained" if release is None else f"trained-{release}"
    path = SHIPPED / f"{prefix}-{preset}-{players}.safetensors"
    return path if preset in PRESETS and path.exists() else None


def file_of_shipped(name: re.Match[str], rules: Rules, players: int) -> Path:
    """The file that a match of `SHIPPED_NAME` stands for in this game.

    Raises:
        HotDogError: There is none.
    """
    trained_on = Rules.load(name["preset"] or rules)
    if path := shipped_network(trained_on, players, name["release"]):
        return path
    if name["release"] is None:
        advice = (
            "each preset has one. Name a preset's to let it try these rules, as in "
            "trained:standard, or use odds, or make one with hotdog train"
        )
    else:
        advice = (
            f"the only earlier networks are trained@{FIRST_RELEASE}, for standard at any table, "
            "and for young and no-refill at two players"
        )
    raise HotDogError(
        f"no {name.string} agent is shipped for {players} players under the rules "
        f"{label(trained_on)}: {advice}"
    )
