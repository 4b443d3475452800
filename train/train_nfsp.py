"""Train by neural fictitious self-play, then have the agent judged.

python train/train_nfsp.py --out runs/nfsp --minutes 2
"""

from typing import Any

from hotdog_agents import exploit
from hotdog_train import run_script, train


def main(**arguments: Any) -> None:
    run = train(**arguments)
    result = exploit(run.agent, run.settings.rules, run.settings.num_players)
    print(f"exploitability: {result.exploitability:.4f}")


if __name__ == "__main__":
    # Its own setting is anticipation. It reads those of DQN too.
    run_script(main, algo="nfsp", rules="poker")
