"""Each seat's exact chance to win, for two to four threshold agents, with or without refill.

Such an agent ignores its rivals while it draws, so the hands of a round are independent.
"""

import functools
import itertools
import math
from collections import Counter

from reference.plain_game import PlainRules, PlainThreshold, places_of


def final_hands(game, agent, hand):
    """{a hand that has stopped or is bust: the chance that the agent ends with it}."""
    if hand.status != "drawing":
        return {hand: 1}
    finals = Counter()
    for move, move_chance in agent.move_chances(game, hand).items():
        for after, coin_chance in game.results(hand, move).items():
            for final, chance in final_hands(game, agent, after).items():
                finals[final] += move_chance * coin_chance * chance
    return finals


def place_chances(finals_by_seat, roller):
    """{the seats in first and second place: the chance of that}."""
    chances = Counter()
    for outcome in itertools.product(*(finals.items() for finals in finals_by_seat)):
        hands = [hand for hand, _ in outcome]
        chances[places_of(hands, roller)] += math.prod(chance for _, chance in outcome)
    return chances


def line_up_chances(rules, thresholds):
    """By seat, with the first roller chosen at random."""
    game = PlainRules(rules)
    agents = [PlainThreshold(target) for target in thresholds]
    count = len(agents)
    seats = range(count)
    finals = [final_hands(game, agent, game.empty_hand) for agent in agents]
    places_by_roller = [place_chances(finals, roller) for roller in seats]
    all_bust = places_by_roller[0][()]

    def if_a_dog_moves(spaces, roller):
        """Each seat's chance to win by way of a dog moving in this very round."""
        wins = [0] * count
        for places, places_chance in places_by_roller[roller].items():
            for dice, dice_chance in game.rolls.items() if places else ():
                (die,) = agents[places[0]].die_chances(game, spaces, places, dice)
                later = chances(game.move_dogs(spaces, places, dice, die))[(roller + 1) % count]
                for seat in seats:
                    wins[seat] += places_chance * dice_chance * later[seat]
        return wins

    @functools.cache
    def chances(spaces):
        """By [roller][seat]."""
        if rules.kennel in spaces:
            return [[int(space == rules.kennel) for space in spaces]] * count
        moving = [if_a_dog_moves(spaces, roller) for roller in seats]
        # While all go bust the dice pass round the table, lap after lap: a geometric series.
        laps = 1 / (1 - all_bust**count)
        return [
            [
                laps * sum(all_bust**step * moving[(roller + step) % count][seat] for step in seats)
                for seat in seats
            ]
            for roller in seats
        ]

    by_roller = chances((0,) * count)
    return [sum(wins[seat] for wins in by_roller) / count for seat in seats]
