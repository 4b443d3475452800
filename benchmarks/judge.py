"""What `exploit` finds, and what it costs. docs/exploitability.md has the results.

python benchmarks/judge.py [presets refill calibration estimate]

Each call has a process of its own. Run `estimate` once before, so that compiling is not timed.
"""

import sys
import tempfile
from pathlib import Path

from hotdog_agents import estimate_exploitability, exploit
from hotdog_env.game import PRESETS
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


def presets() -> None:
    for rules in PRESETS:
        for players in (2, 3, 4):
            judge("trained", rules, f"{players}, {BUDGET}")


def refill() -> None:
    for agent in ("optimal", "trained@0.1", "odds", "threshold:6"):
        judge(agent, "standard", BUDGET)
    judge("trained", "standard", "method='proven', minutes=1")


def calibration() -> None:
    with tempfile.TemporaryDirectory() as folder:
        beginner = train(Path(folder), rules="no-refill", steps=BEGINNERS_STEPS, seed=1).agent
        for agent, minutes in (("threshold:6", 2), ("odds", 2), (str(beginner), 5)):
            exact = judge(agent, "no-refill")
            learned = judge(agent, "no-refill", f"method='learned', minutes={minutes}")
            print(f"=> the learned response recovers {learned / exact:.0%}\n")


def estimate() -> None:
    for rules in ("no-refill", "poker"):
        for agent in ESTIMATED:
            quick = estimate_exploitability(agent, rules)
            exact = exploit(agent, rules).exploitability
            print(f"{agent}, {rules}: {quick:.4f} ± {quick.standard_error:.4f}, exact {exact:.4f}")


PARTS = {part.__name__: part for part in (presets, refill, calibration, estimate)}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(__doc__)
    describe_machine()
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
