"""Train by magnetic mirror descent in self-play, then have the agent judged.

python train/train_mmd.py --out runs/mmd --minutes 2
"""

from typing import Any

from hotdog_agents import exploit
from hotdog_train import run_script, train

LEAST_MINUTES = 0.5


def main(**arguments: Any) -> None:
    run = train(**arguments)
    minutes = max(run.seconds / 60, LEAST_MINUTES)  # for judging, where that is not exact
    result = exploit(run.agent, run.settings.rules, run.settings.num_players, minutes=minutes)
    if result.exact:
        print(f"exploitability: {result.exploitability:.4f}")
    else:
        print(f"exploitability: from {result.lower:.4f} to {result.upper:.4f}")


if __name__ == "__main__":
    # --help lists its own settings, such as --kl-penalty and --magnet.
    run_script(main, algo="mmd", rules="poker")
