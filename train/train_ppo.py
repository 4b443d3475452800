"""Train the default PPO against fixed opponents, then play the result against each of them.

python train/train_ppo.py --out runs/ppo --rules no-refill --opponents threshold:6 odds
"""

from typing import Any

from hotdog_agents import bench
from hotdog_train import run_script, train


def main(**arguments: Any) -> None:
    run = train(**arguments)
    rules, players = run.settings.rules, run.settings.num_players
    for opponent in run.settings.opponents:
        rival = run.agent if opponent == "self" else opponent
        result = bench([run.agent, *[rival] * (players - 1)], rules, players, games=20_000)
        own = result.agents[0]
        print(f"against {opponent}: wins {own.win_rate:.1%} ({own.low:.1%} to {own.high:.1%})")


if __name__ == "__main__":
    # Any setting can be given a default of this script's own. --help lists them all.
    run_script(main, algo="ppo", opponents=["threshold:6"], minutes=2)
