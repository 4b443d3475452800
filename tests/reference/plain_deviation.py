"""A best response at any table, by brute force: seat 0 deviates, and the rest play one agent.

For very small rules without refill. It shares no code with the product. With hidden coins it has
perfect recall.
"""

import collections
import functools
import itertools
import math

from reference.plain_game import PlainRules, places_of

SETTLED = 1e-11


def deviators_win_rate(rules, players, agent):
    """How often the best response wins, as the mean over who rolls first."""
    game = PlainRules(rules)
    seats = range(players)

    @functools.cache
    def after(hands, move):
        """[(the hands after one opening, its chance)], if seat 0 makes that move."""
        choices = [[(move, 1)], *(agent.move_chances(game, hand).items() for hand in hands[1:])]
        by_seat = [
            [
                (new, chance * luck)
                for made, chance in mix
                for new, luck in game.results(hand, made).items()
            ]
            for hand, mix in zip(hands, choices, strict=True)
        ]
        return [
            (tuple(hand for hand, _ in together), math.prod(chance for _, chance in together))
            for together in itertools.product(*by_seat)
        ]

    @functools.cache
    def by_roller(spaces):
        """Seat 0's chance before the dice. When all go bust the dogs stay, so it is iterated."""
        if rules.kennel in spaces:
            return [float(spaces[0] == rules.kennel)] * players
        values = [0.0] * players
        change = 1
        while change > SETTLED:
            change = 0
            for roller in reversed(seats):
                if_all_bust = values[(roller + 1) % players]
                value = sum(
                    chance * round_value(spaces, roller, dice, if_all_bust)
                    for dice, chance in game.rolls.items()
                )
                change = max(change, abs(value - values[roller]))
                values[roller] = value
        return values

    def round_value(spaces, roller, dice, if_all_bust):
        @functools.cache
        def ending_value(places):
            if not places:
                return if_all_bust
            moved = [game.move_dogs(spaces, places, dice, die) for die in (0, 1)]
            by_die = [by_roller(each)[(roller + 1) % players] for each in moved]
            if places[0] == 0:
                return max(by_die)
            picks = agent.die_chances(game, spaces, places, dice)
            return sum(chance * by_die[die] for die, chance in picks.items())

        def value(weights):
            """Of tables that seat 0 cannot tell apart, {hands: weight}, times their weight."""
            hands = next(iter(weights))
            if all(hand.status != "drawing" for hand in hands):
                return sum(w * ending_value(places_of(each, roller)) for each, w in weights.items())
            return max(sum(map(value, split(weights, move))) for move in game.moves(hands[0]))

        # With open coins a group is one table, and its value can be kept.
        @functools.cache
        def open_value(hands):
            if all(hand.status != "drawing" for hand in hands):
                return ending_value(places_of(hands, roller))
            return max(
                sum(chance * open_value(following) for following, chance in after(hands, move))
                for move in game.moves(hands[0])
            )

        start = (game.empty_hand,) * players
        return value({start: 1}) if rules.hidden else open_value(start)

    def split(weights, move):
        """The tables after one opening, grouped by what seat 0 sees of face-down coins."""
        groups = collections.defaultdict(collections.Counter)
        for hands, weight in weights.items():
            for following, chance in after(hands, move):
                seen = following[0], *((hand.status, hand.draws) for hand in following[1:])
                groups[seen][following] += weight * chance
        return groups.values()

    return sum(by_roller((0,) * players)) / players
