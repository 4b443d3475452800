"""Write an agent as a plain function, then benchmark it and judge it.

From this folder, the command can load it too: hotdog bench own_agent:careful odds
"""

import numpy as np

from hotdog_agents import FunctionPolicy, bench, exploit
from hotdog_env import Action, Rules, observation_fields


def careful(rules: Rules, num_players: int) -> FunctionPolicy:
    fields = observation_fields(rules, num_players)

    def careful(observation: np.ndarray, mask: np.ndarray) -> int:
        if mask[Action.TAKE_DIE_0]:
            return Action.TAKE_DIE_0 + int(observation[fields["landing"]][:2].argmax())
        risky = observation[fields["poop_chance"]][0] > 0.15
        ahead = observation[fields["outranks"]].all()
        return Action.STOP if mask[Action.STOP] and risky and ahead else Action.DRAW

    return FunctionPolicy(careful)


if __name__ == "__main__":
    for agent in bench([careful(Rules(), 2), "threshold:6", "odds"], games=1000).agents:
        print(f"{agent.name}: wins {agent.win_rate:.1%} ({agent.low:.1%} to {agent.high:.1%})")

    # The judge asks about every position. For the full game, write a batched `probabilities`.
    small = Rules(coins=[1, 2, 3], refill=False, kennel=5, bones=[3])
    verdict = exploit(careful(small, 2), small)
    print(f"exploitability on a small board: {verdict.exploitability:.4f}")
