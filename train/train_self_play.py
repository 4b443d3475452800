"""Train PPO by self-play, then see how it holds up against an opponent that it has never met.

python train/train_self_play.py --out runs/self --rules no-refill --minutes 10
"""

from typing import Any

from hotdog_agents import bench
from hotdog_train import run_script, train


def main(**arguments: Any) -> None:
    run = train(**arguments)
    rules, players = run.settings.rules, run.settings.num_players
    if players == 2:
        # The solver can take the luck out of the games, so a few thousand are enough.
        result = bench([run.agent, "optimal"], rules, games=4_000, remove_luck=True)
    else:
        result = bench([run.agent, *["odds"] * (players - 1)], rules, players, games=20_000)
    own, rival = result.agents[:2]
    print(f"against {rival.name}: wins {own.win_rate:.1%} ({own.low:.1%} to {own.high:.1%})")


if __name__ == "__main__":
    # Try pool_share=0.3 to meet past selves too.
    run_script(main, algo="ppo", opponents=["self"], minutes=5)
