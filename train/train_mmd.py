"""Train by magnetic mirror descent in self-play, then have the agent judged.

python train/train_mmd.py --out runs/mmd --minutes 2
"""

from typing import Any

from hotdog_agents import exploit
from hotdog_train import run_script, train


def main(**arguments: Any) -> None:
    run = train(**arguments)
    result = exploit(run.agent, run.settings.rules, run.settings.num_players)
    print(f"exploitability: {result.exploitability:.4f}")


if __name__ == "__main__":
    # Its own settings are kl_penalty and magnet.
    run_script(main, algo="mmd", rules="poker")
