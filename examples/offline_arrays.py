"""Turn a game record into NumPy arrays for offline RL: a row for each decision of each seat."""

import argparse
from collections import defaultdict

import numpy as np

from hotdog_agents import bench, read_records

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("record", nargs="?", help="from --record; by default, 50 new games")
parser.add_argument("--out", default="decisions.npz")
args = parser.parse_args()

if args.record is None:
    args.record = "odds-games.jsonl"
    bench(["odds", "threshold:8"], games=50, record=args.record)


def final_reward(winner: int | None, seat: int, players: int) -> float:
    if winner is None:
        return 0.0
    return 1.0 if seat == winner else -1 / (players - 1)


columns = defaultdict(list)
for number, game in enumerate(read_records(args.record)):
    arrays = game.arrays()  # each is indexed (step, seat, ...)
    players = len(game.seats)
    # A deal is played in every order of the seats, so split training from validation by deal.
    deal = -1 - number if game.deal is None else game.deal  # a game without one stands alone
    for seat in range(players):
        asked = arrays["masks"][:, seat, 1:].any(axis=1)  # an idle seat may only pass, with STOP
        last = np.arange(asked.sum()) == asked.sum() - 1
        for name, array in arrays.items():
            columns[name].append(array[asked, seat])
        reward = final_reward(game.winner, seat, players)
        columns["rewards"].append(np.where(last, reward, 0).astype(np.float32))
        columns["deals"].append(np.full(len(last), deal))
        columns["terminals"].append(last & (game.winner is not None))
        columns["timeouts"].append(last & (game.winner is None))

dataset = {name: np.concatenate(parts) for name, parts in columns.items()}
np.savez_compressed(args.out, **dataset)
print(f"Wrote {len(dataset['actions']):,} decisions to {args.out}")
