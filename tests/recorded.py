"""Records of stated games, for tests that need one particular thing to happen."""

import json

from hotdog_agents import bench
from hotdog_agents.policies.networks.agent_file import save_agent_file
from hotdog_env.records.writing import header_line
from support import random_network


def record_of(
    rules, rounds, seats=("ann", "bob"), ending="unfinished", winner=None, roller=0, positions=None
):
    """`rounds` are (dice, each seat's draws), and then the die that was picked, if one was."""
    game = {
        "seats": seats,
        "first_roller": roller,
        "positions": positions or [0] * len(seats),
        "rounds": [dict(zip(("dice", "draws", "die"), each, strict=False)) for each in rounds],
        "ending": ending,
        "winner": winner,
    }
    return header_line(rules, len(seats), {}) + json.dumps(game) + "\n"


def record_with_long_names(folder):
    """Write a round robin whose games 3 and 5 differ only in the middle of one long name."""
    runs = [folder / method / "self-play/seed-1/best.safetensors" for method in ("ppo", "dqn")]
    for run in runs:
        save_agent_file(random_network("standard"), run)
    bench([*runs, "random"], games=2, record=folder / "games")
    return folder / "games"


def damaged(text):
    """Game 2 is cut short, and game 3 reads well but breaks the rules."""
    lines = text.splitlines()
    lines[2] = lines[2][:50]
    lines[3] = lines[3].replace('"dice":[', '"dice":[99,', 1)
    return "\n".join(lines)


# With four seats and roller 1, three tie: seat 2 is first, and seat 0 second before the roller.
THREE_WAY_TIE = {
    "rounds": [([1, 3], [[3, "stop"], [3, "stop"], [3, "stop"], [1, "stop"]])],
    "seats": ["ann", "bob", "cat", "dan"],
    "roller": 1,
}
WHY_IT_FELL = [
    "A tie at 3: cat before ann, as ties go clockwise from the roller, bob.",
    "A tie at 3: ann before bob, as the roller loses ties.",
]
