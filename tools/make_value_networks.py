"""Train the value networks that the package ships, for `--remove-luck` at three and four players.

python tools/make_value_networks.py
"""

import argparse

from hotdog_agents.policies.networks.value_network import write_value_network
from hotdog_agents.solver.storage import SHIPPED
from hotdog_env.game.rules import Rules
from hotdog_env.support.common import silent
from hotdog_train.responses.training import learn_values


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", nargs="*", default=["standard", "young", "no-refill", "poker"])
    parser.add_argument("--players", nargs="+", type=int, default=[3, 4])
    args = parser.parse_args()
    for preset in args.presets:
        for players in args.players:
            write_value_network(SHIPPED, learn_values(Rules.load(preset), players, silent))
            print(f"{preset}, {players} players", flush=True)


if __name__ == "__main__":
    main()
