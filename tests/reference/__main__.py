"""Compute an exact figure the slow, obvious way. From the folder tests/:

    python -m reference value no-refill --at 17 17
    python -m reference response no-refill threshold:6
    python -m reference line-up standard 4 10 20

The time grows with the part of the track that is left, and a whole preset can take hours.
"""

import argparse

from hotdog_env import Rules  # only to read a preset or a rules file
from reference.plain_game import plain_agent
from reference.plain_line_up import line_up_chances
from reference.plain_solver import best_response_win_rate, rollers_value


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    figures = parser.add_subparsers(dest="figure", required=True)
    value = figures.add_parser("value", help="the roller's chance under perfect play")
    response = figures.add_parser("response", help="how often the best response beats an agent")
    line_up = figures.add_parser("line-up", help="each seat's chance among threshold agents")
    for figure in (value, response, line_up):
        figure.add_argument("rules", help="a preset or a rules file")
    for figure in (value, response):
        figure.add_argument("--max-draws", type=int, help="with refill: all must stop after these")
    value.add_argument("--at", type=int, nargs=2, default=(0, 0), help="roller's, other's space")
    response.add_argument("agent", help="random or threshold:N")
    line_up.add_argument("thresholds", type=int, nargs="+")
    args = parser.parse_args()

    rules = Rules.load(args.rules)
    if args.figure == "line-up":
        found = line_up_chances(rules, args.thresholds)
    elif rules.hidden:
        parser.error("with hidden coins there is only plain_hidden.round_value, for one round")
    elif rules.refill and args.max_draws is None:
        parser.error("with refill a round has no end: give --max-draws")
    elif args.figure == "value":
        found = [rollers_value(rules, args.at, args.max_draws)]
    else:
        found = [best_response_win_rate(rules, plain_agent(args.agent), args.max_draws)]
    print(*(f"{figure:.9f}" for figure in found))


if __name__ == "__main__":
    main()
