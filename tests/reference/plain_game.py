"""The game as distributions, for exact figures: slow, and sharing no code with the product.

`rules` is anything with the attributes of a rules file. The limit on rounds is ignored.
"""

import itertools
from collections import Counter
from typing import NamedTuple


class Hand(NamedTuple):
    """One player in a round. Once they are out of it, only `status` and `points` are kept."""

    status: str  # "drawing", "stopped" or "bust"
    points: int = 0
    doubled: bool = False
    bag: tuple = ()
    draws: int = 0

    @property
    def score(self):
        return 2 * self.points if self.doubled else self.points


class PlainRules:
    """With refill a round has no end, so everybody is made to stop after `max_draws`."""

    def __init__(self, rules, max_draws=None):
        self.rules = rules
        self.max_draws = max_draws
        coins = [*rules.coins, *["doubler"] * rules.doubler, *["poop"] * rules.poops]
        self.full_bag = tuple(sorted(coins, key=str))
        self.empty_hand = Hand("drawing", bag=self.full_bag)
        throws = list(itertools.product(*rules.dice))
        self.rolls = {dice: ways / len(throws) for dice, ways in Counter(throws).items()}

    def moves(self, hand):
        if hand.status != "drawing" or hand.draws == self.max_draws:
            return ["stop"]
        moves = ["draw"]
        if hand.points > 0:
            moves.append("stop")
        on_table = len(self.full_bag) - len(hand.bag)
        if self.rules.refill and on_table > len(self.full_bag) / 2:
            moves.append("refill")
        return moves

    def results(self, hand, move):
        """{the hand after the move: its chance}."""
        if hand.status != "drawing":
            return {hand: 1}
        if move == "stop":
            return {Hand("stopped", hand.score): 1}
        bag = self.full_bag if move == "refill" else hand.bag
        results = Counter()
        for index, coin in enumerate(bag):
            after = hand._replace(bag=bag[:index] + bag[index + 1 :], draws=hand.draws + 1)
            if coin == "poop":
                after = Hand("bust")
            elif coin == "doubler":
                after = after._replace(doubled=True)
            else:
                after = after._replace(points=hand.points + coin)
            results[after] += 1 / len(bag)
        return results

    def landing(self, space, face):
        if face == "bone":
            ahead = [bone for bone in self.rules.bones if bone > space]
            return min(ahead, default=self.rules.kennel)
        return min(space + face, self.rules.kennel)

    def move_dogs(self, spaces, places, dice, die):
        """The spaces after first place takes that die. A dog in the kennel ends the game."""
        spaces = list(spaces)
        for seat, face in zip(places, [dice[die], dice[1 - die]], strict=False):
            spaces[seat] = self.landing(spaces[seat], face)
            if spaces[seat] == self.rules.kennel:
                break
        return tuple(spaces)


def places_of(hands, roller):
    """The seats in first and second place: by score, and then from the seat after the roller on."""
    in_turn = [(roller + 1 + step) % len(hands) for step in range(len(hands))]
    survivors = [seat for seat in in_turn if hands[seat].status == "stopped"]
    return tuple(sorted(survivors, key=lambda seat: -hands[seat].score)[:2])


class PlainThreshold:
    """The agent `threshold:N`."""

    def __init__(self, target):
        self.target = target

    def move_chances(self, game, hand):
        moves = game.moves(hand)
        if moves == ["stop"] or ("stop" in moves and hand.score >= self.target):
            return {"stop": 1}
        return {"refill": 1} if "refill" in moves else {"draw": 1}

    def die_chances(self, game, spaces, places, dice):
        def merit(die):
            own = game.landing(spaces[places[0]], dice[die])
            seconds = game.landing(spaces[places[1]], dice[1 - die]) if len(places) > 1 else 0
            return own, -seconds

        return {max([0, 1], key=merit): 1}


class PlainRandom:
    """The agent `random`."""

    def move_chances(self, game, hand):
        moves = game.moves(hand)
        return {move: 1 / len(moves) for move in moves}

    def die_chances(self, game, spaces, places, dice):
        return {0: 0.5, 1: 0.5}


def plain_agent(name):
    return (
        PlainRandom() if name == "random" else PlainThreshold(int(name.removeprefix("threshold:")))
    )
