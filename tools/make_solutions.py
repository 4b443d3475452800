"""Solve the presets, and write the values that the package ships, so that `optimal` starts at once.

python tools/make_solutions.py --gap 0.001 --minutes 12
"""

import argparse
import time

from hotdog_agents.solver.exact.equilibrium import write_equilibrium
from hotdog_agents.solver.model.sweeps import ValueBounds
from hotdog_agents.solver.solution import solve
from hotdog_agents.solver.storage import SHIPPED, write_bounds
from hotdog_env.game.rules import PRESETS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", nargs="*", default=list(PRESETS))
    parser.add_argument(
        "--gap",
        type=float,
        default=0.001,
        help="stop at bounds this far apart (with hidden coins, 0.0001 at most)",
    )
    parser.add_argument("--minutes", type=float, default=12, help="or after this long, a preset")
    args = parser.parse_args()
    for preset in args.presets:
        began = time.monotonic()
        solution = solve(preset, gap=args.gap, minutes=args.minutes, cache=False)
        seconds = time.monotonic() - began
        write_bounds(SHIPPED, solution.rules, ValueBounds(solution.lowers, solution.uppers))
        widest = (solution.uppers - solution.lowers).max()
        print(
            f"{preset}: {solution.lower:.6f} to {solution.upper:.6f}, "
            f"at most {widest:.6f} apart anywhere, in {seconds:.0f} s",
            flush=True,
        )
    if "poker-short" in args.presets:
        write_equilibrium(SHIPPED, solve("poker-short", 3, cache=False))


if __name__ == "__main__":
    main()
