"""What `odds` expects of a rival whose coins lie face down: only their number is known.

The score after so many draws is taken to be normal, with the mean and the variance that drawing
from the bag gives it. A rival who still draws is taken to go on while a coin is worth its risk.
"""

import numpy as np

from hotdog_env.game import Rules, full_bag
from hotdog_env.support import Array

GUESS_DTYPE = np.dtype(
    [
        ("mean", "f8"),  # of the rival's final score, if they do not go bust
        ("spread", "f8"),  # its standard deviation
        ("survival", "f8"),  # the chance that they do not go bust
    ]
)
MIN_SPREAD = 0.5  # scores are whole numbers, so even a known one is blurred by this much


def guesses(rules: Rules, most_draws: int) -> Array:
    """(2, most_draws + 1) `GUESS_DTYPE`: by whether the rival still draws, and by their draws."""
    bag_size = len(full_bag(rules))
    # With refill, coins come a bagful at a time, for a rival who refills as soon as they may.
    bagful = bag_size - rules.poops
    if rules.refill:
        bagful = min(bagful, bag_size // 2 + 1)
    draws = np.arange(most_draws + 2)
    means, spreads = _score_moments(rules, draws, bagful)
    out = draws % bagful if rules.refill else np.minimum(draws, bagful)
    safe = 1 - rules.poops / (bag_size - out)  # the chance of surviving the next draw

    table = np.zeros((2, most_draws + 1), GUESS_DTYPE)
    worth_drawing = safe[:-1] * means[1:] > means[:-1]
    for drawn in range(most_draws + 1):
        table[0, drawn] = means[drawn], spreads[drawn], 1.0
        final = drawn
        while final < most_draws and worth_drawing[final]:
            final += 1
        table[1, drawn] = means[final], spreads[final], safe[drawn:final].prod()
    return table


def _score_moments(rules: Rules, draws: Array, bagful: int) -> tuple[Array, Array]:
    """The mean and the standard deviation of the score, after each number of safe draws."""
    points = np.array([*rules.coins, *([0] if rules.doubler else [])])
    refills, rest = np.divmod(draws, bagful) if rules.refill else (0, np.minimum(draws, bagful))

    def variance(count: Array | int) -> Array:
        """Of the points of that many coins, drawn without putting any back."""
        left = (len(points) - count) / max(len(points) - 1, 1)
        return np.asarray(count * points.var() * left)

    mean = (refills * bagful + rest) * points.mean()
    square = refills * variance(bagful) + variance(rest) + mean**2
    undoubled = (1 - bagful / len(points)) ** refills * (1 - rest / len(points))
    doubled = (1 - undoubled) * rules.doubler
    # The doubling is taken to be independent of the points, which it nearly is.
    score_mean = (1 + doubled) * mean
    score_variance = (1 + 3 * doubled) * square - score_mean**2
    return score_mean, np.sqrt(np.maximum(score_variance, MIN_SPREAD**2))
