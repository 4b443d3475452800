"""Draw the suites of rules. What this wrote is released, so a change needs a new version's file."""

import json
import math
import random
from pathlib import Path

from hotdog_env import Rules
from hotdog_env.game.rules import SUITES_FILE, as_dict

TRAINING_RULES, TEST_RULES = 100, 20
generator = random.Random(1)


def bag(fewest, most, highest):
    coins = generator.choices(range(1, highest + 1), k=generator.randint(fewest, most))
    return {
        "coins": [coin // math.gcd(*coins) for coin in coins],
        "doubler": generator.random() < 0.5,
    }


def track(shortest, longest, most_bones):
    kennel = generator.randint(shortest, longest)
    return {
        "kennel": kennel,
        "bones": generator.sample(range(1, kennel), generator.randint(0, most_bones)),
    }


def die(faces, lowest, highest):
    pips = generator.choices(range(lowest, highest + 1), k=faces)
    return [*pips[1:], "bone"] if generator.random() < 0.6 else pips


def bags():
    return Rules.load(as_dict(Rules.load("poker-hand")) | bag(5, 7, 9))


def races():
    dice = [die(generator.randint(2, 3), 1, 2), die(generator.randint(2, 3), 2, 4)]
    return Rules(**bag(5, 7, 9), **track(4, 8, 2), dice=dice, refill=False, hidden=True)


def boxes():
    return Rules(**bag(5, 10, 6), **track(10, 26, 5), dice=[die(6, 1, 3), die(6, 2, 6)])


suites = {}
for draw in (bags, races, boxes):
    drawn = {}
    while len(drawn) < TRAINING_RULES + TEST_RULES:
        drawn[draw()] = None
    rules = [as_dict(each) for each in drawn]
    suites[draw.__name__] = {"train": rules[:TRAINING_RULES], "test": rules[TRAINING_RULES:]}
Path(SUITES_FILE).write_text(json.dumps(suites).replace('{"coins"', '\n{"coins"') + "\n")
