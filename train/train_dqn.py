"""Train a masked DQN, then enter it in a tournament with the baselines.

python train/train_dqn.py --out runs/dqn --opponents odds
"""

from typing import Any

from hotdog_agents import bench
from hotdog_train import run_script, train

BASELINES = ["odds", "threshold:10", "threshold:6", "random"]


def main(**arguments: Any) -> None:
    run = train(**arguments)
    result = bench(
        [run.agent, *BASELINES], run.settings.rules, run.settings.num_players, games=4_000
    )
    for agent in result.agents:
        print(f"{agent.name}: wins {agent.win_rate:.1%}, rated {agent.rating:+.0f}")


if __name__ == "__main__":
    # A greedy agent cannot mix, so DQN suits a fixed opponent better than it suits self-play.
    run_script(main, algo="dqn", opponents=["odds"], minutes=2, rollout=4, batch_size=1024)
