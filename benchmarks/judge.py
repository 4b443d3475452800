"""What `exploit` finds, and what it costs. docs/exploitability.md has the results.

python benchmarks/judge.py [ladder largest presets refill calibration three estimate samples]

Each call has a process of its own. Run a part once before, so that compiling is not timed.
`largest` is `poker-short` at four players and `poker` at three.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from hotdog_agents import estimate_exploitability, exploit, load_agent
from hotdog_train import train
from timing import describe_machine, fresh_process

BUDGET = "gap=0.005, minutes=1"
BEGINNERS_STEPS = 1_000_000
ESTIMATED = ("random", "threshold:6", "odds", "trained")


def judge(agent: str, rules: str, options: str = "") -> float:
    call = f"exploit({agent!r}, {rules!r}, {options})"
    code = (
        f"from hotdog_agents import exploit; found = {call}; "
        "print(found.method, found.lower, found.exploitability, found.upper)"
    )
    seconds, megabytes, output = fresh_process(code)
    method, *figures = output.split()
    lower, gain, upper = map(float, figures)
    found = f"{method}, {gain:.5g}, from {lower:.5g} to {upper:.5g}"
    print(f"{call}: {found}; {seconds:.0f} s, {megabytes:.0f} MB", flush=True)
    return gain


def ladder() -> None:
    for rules, most_players in (("poker-hand", 4), ("poker-short", 3), ("poker", 2)):
        for players in range(2, most_players + 1):
            judge("trained", rules, f"{players}, method='exact'")


def largest() -> None:
    for rules, players in (("poker-short", 4), ("poker", 3)):
        judge("trained", rules, f"{players}, method='exact', minutes=60, resume=False")


def presets() -> None:
    for rules in ("standard", "young", "no-refill"):
        for players in (2, 3, 4):
            judge("trained", rules, f"{players}, {BUDGET}")
    judge("trained", "poker", f"4, {BUDGET}")


def refill() -> None:
    for agent in ("optimal", "odds", "threshold:6"):
        judge(agent, "standard", BUDGET)
    judge("trained", "standard", "method='proven', minutes=1")


def calibration() -> None:
    with tempfile.TemporaryDirectory() as folder:
        beginner = train(Path(folder), rules="no-refill", steps=BEGINNERS_STEPS, seed=1).agent
        for agent, minutes in (("threshold:6", 2), ("odds", 2), (str(beginner), 5)):
            exact = judge(agent, "no-refill")
            learned = judge(agent, "no-refill", f"method='learned', minutes={minutes}")
            print(f"=> the learned response recovers {learned / exact:.0%}\n")


def three() -> None:
    for agent in ("odds", "trained:poker"):
        exact = judge(agent, "poker-short", "3, method='exact'")
        learned = judge(agent, "poker-short", "3, method='learned', minutes=1")
        print(f"=> the learned response recovers {learned / exact:.0%}\n")


class Sampled:
    """`optimal` under `poker-hand`, known only by a few samples of each choice."""

    def __init__(self, count: int, seed: int) -> None:
        self.optimal = load_agent("optimal", "poker-hand")
        self.count, self.random, self.kept = count, np.random.default_rng(seed), {}

    def probabilities(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        rows = []
        for seen, true in zip(
            observations, self.optimal.probabilities(observations, masks), strict=True
        ):
            shares = self.random.multinomial(self.count, true / true.sum()) / self.count
            rows.append(self.kept.setdefault(seen.tobytes(), shares))
        return np.array(rows)


def samples() -> None:
    for count in (1, 4, 16, 64):
        found = [exploit(Sampled(count, seed), "poker-hand").exploitability for seed in range(10)]
        print(f"{count} samples: {np.mean(found):.4f}")


def estimate() -> None:
    for rules in ("no-refill", "poker"):
        for agent in ESTIMATED:
            quick = estimate_exploitability(agent, rules)
            exact = exploit(agent, rules).exploitability
            print(f"{agent}, {rules}: {quick:.4f} ± {quick.standard_error:.4f}, exact {exact:.4f}")


PARTS = {
    part.__name__: part
    for part in (ladder, largest, presets, refill, calibration, three, estimate, samples)
}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(__doc__)
    describe_machine()
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
