"""What `TabularGame.evaluate` costs, beside the solver's own CFR+; and what ails a sampled MMD.

python benchmarks/tabular.py [hand race mmd]

An iteration's cost is the time of `solve` over its iterations, so it includes the solver's checks.
"""

import statistics
import sys
import tempfile
import time
import timeit

import numpy as np

from hotdog_agents import TabularGame, exploit, solve
from hotdog_train import train
from timing import describe_machine, fresh_process, verdict

RACE = """
import time
from hotdog_agents import TabularGame
small = TabularGame("poker-hand", 3)
small.evaluate(small.tabulate("random"))  # so that loading the kernels is not timed
game = TabularGame("poker-short", 3)
policy = game.tabulate("random")
began = time.perf_counter()
game.evaluate(policy)
print(time.perf_counter() - began)
"""
MMD_STEPS = 1_200_000
# Plain MMD, and then with each group of the settings that it has for hidden coins.
PLAIN = {"entropy": 0.05, "final_entropy": 0.005, "averaging": 0.02}
LEANING_ON_THE_CRITIC = {"gae_lambda": 0.5, "critic_lambda": 0.8}
NO_EXPLORING = {"trembles": 0, "regret_push": 0}
RECIPES = {
    "plain": PLAIN | LEANING_ON_THE_CRITIC | NO_EXPLORING,
    "leaning less on the critic": PLAIN | NO_EXPLORING,
    "more entropy and averaging": LEANING_ON_THE_CRITIC | NO_EXPLORING,
    "trembles and regret push": PLAIN | LEANING_ON_THE_CRITIC,
    "the defaults": {},
}


def iteration_seconds(rules, players):
    began = time.perf_counter()
    found = solve(rules, players, cache=False)
    seconds = time.perf_counter() - began
    print(f"solve {rules} at {players}: {found.exploitability:.2g} in {seconds:.1f} s")
    return seconds / found.iterations


def hand():
    for players in (3, 4):
        game = TabularGame("poker-hand", players)
        policy = game.tabulate("random")
        iteration = statistics.median(iteration_seconds("poker-hand", players) for _ in range(3))
        times = timeit.repeat("game.evaluate(policy)", number=1, repeat=30, globals=locals())
        seconds = statistics.median(times)
        print(f"{len(game):,} rows: {1000 * seconds:.1f} ms")
        verdict("evaluate, in iterations", seconds / iteration, 3, at_least=False)


def race():
    _, megabytes, output = fresh_process(RACE)
    verdict("evaluate under poker-short at three", float(output), 60, False, " s")
    verdict("its memory", megabytes / 1000, 6, False, " GB")
    verdict("in iterations", float(output) / iteration_seconds("poker-short", 3), 3, False)


def mmd():
    """Where a best response gains: at rows that self-play visits, or at those that it does not."""
    game = TabularGame("poker-hand", 3)
    for name, settings in RECIPES.items():
        with tempfile.TemporaryDirectory() as folder:
            run = train(
                folder, rules="poker-hand", num_players=3, algo="mmd", steps=MMD_STEPS, seed=1,
                **settings,
            )  # fmt: skip
            found, policy = exploit(run.agent), game.tabulate(run.agent)
        own = game.evaluate(policy)
        regrets = own.action_values.max(axis=1) - (policy * own.action_values).sum(axis=1)
        # The rivals' rows, as often as the best response takes them there.
        response = game.tabulate(found.best_response)
        led_to = game.evaluate(policy, rivals=[policy, response]).visits
        is_rare = own.visits < 0.01 * led_to
        print(
            f"{name}: exploitability {found.exploitability:.4f}, "
            f"regret in its own games {np.dot(own.visits, regrets):.4f}; "
            f"{led_to[is_rare].sum() / led_to.sum():.0%} of its decisions against the best "
            "response are at rows that self-play visits a hundred times less often",
            flush=True,
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (hand, race, mmd)}
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(__doc__)
    describe_machine()
    for part in sys.argv[1:] or parts:
        parts[part]()
