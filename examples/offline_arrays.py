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

columns = defaultdict(list)
for game in read_records(args.record):
    arrays, players = game.arrays(), len(game.seats)
    for seat in range(players):
        asked = arrays["masks"][:, seat, 1:].any(axis=1)  # an idle seat may only pass, with STOP
        last = np.arange(asked.sum()) == asked.sum() - 1
        for name, array in arrays.items():
            columns[name].append(array[asked, seat])
        payoff = 0 if game.winner is None else 1 if game.winner == seat else -1 / (players - 1)
        columns["rewards"].append(np.float32(payoff) * last)
        columns["terminals"].append(last & (game.winner is not None))
        columns["timeouts"].append(last & (game.winner is None))

dataset = {name: np.concatenate(parts) for name, parts in columns.items()}
np.savez_compressed(args.out, **dataset)
print(f"Wrote {len(dataset['actions']):,} decisions to {args.out}")
