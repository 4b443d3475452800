"""The solver's and the judge's time and memory, each in a process of its own.

python benchmarks/solver.py [solve exploit hidden hand]

`judge.py` has the judge under other rules. Run it all once before, so that compiling is not timed.
"""

import sys

from timing import describe_machine, fresh_process

PARTS = {
    "solve": [f"solve('{rules}', cache=False)" for rules in ("no-refill", "standard", "poker")],
    "exploit": [
        f"exploit('{agent}', 'no-refill')" for agent in ("threshold:6", "optimal", "trained")
    ],
    "hidden": [
        f"exploit('{agent}', 'poker')" for agent in ("threshold:6", "odds", "optimal", "trained")
    ],
    "hand": [f"solve('poker-hand', {players}, cache=False)" for players in (3, 4)]
    + ["solve('poker-short', 3, cache=False)"],
}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(__doc__)
    describe_machine()
    for part in sys.argv[1:] or PARTS:
        for call in PARTS[part]:
            shown = (
                "found.iterations, found.exploitability"
                if part == "hand"
                else "found.lower, found.upper"
            )
            code = f"from hotdog_agents import *; found = {call}; print({shown})"
            seconds, megabytes, output = fresh_process(code)
            lower, upper = map(float, output.split())
            bounds = f"{lower:.9g} to {upper:.9g}, {upper - lower:.2g} apart"
            if part == "hand":
                bounds = f"{upper:.2g} after {lower:.0f} iterations"
            print(f"{call}: {bounds}; {seconds:.0f} s, {megabytes:.0f} MB", flush=True)
