"""Perfect play and best responses for two players, by recursion over every position.

None of the product's short cuts is taken: no order of the endings, no symmetry between the seats,
no separate treatment of a player who is left alone. Every value is seat 0's chance to win.
"""

import functools

from scipy.optimize import linprog

from reference.plain_game import PlainRules, places_of

SETTLED = 1e-13


def game_value(matrix):
    """The value of a zero-sum game, for the player who picks the row."""
    columns = list(zip(*matrix, strict=True))
    at_least = max(min(row) for row in matrix)
    at_most = min(max(column) for column in columns)
    if at_most - at_least < SETTLED:
        return at_least
    if len(matrix) == len(columns) == 2:
        (a, b), (c, d) = matrix
        top = (d - c) / (a - b + d - c)
        return top * a + (1 - top) * c
    # Maximise v, over the rows' probabilities and v, where every column pays at least v.
    return -linprog(
        [0] * len(matrix) + [-1],
        A_ub=[[-payoff for payoff in column] + [1] for column in columns],
        b_ub=[0] * len(columns),
        A_eq=[[1] * len(matrix) + [0]],
        b_eq=[1],
    ).fun


class PlainSolver:
    """Seat 0 plays its best against `agent` in seat 1, or if that is None, against perfect play."""

    def __init__(self, rules, agent=None, max_draws=None):
        if rules.refill and max_draws is None:
            raise ValueError("with refill a round has no end: give max_draws")
        self.game = PlainRules(rules, max_draws)
        self.agent = agent
        self.results = functools.cache(self.game.results)
        self.values = functools.cache(self._values)
        self.round_value = functools.lru_cache(1000)(self._round_value)

    def _values(self, spaces):
        """Before the dice are thrown: [the value if seat 0 rolls, the value if seat 1 does]."""
        kennel = self.game.rules.kennel
        if kennel in spaces:
            return [1, 1] if spaces[0] == kennel else [0, 0]
        # If both go bust, the dogs stay and the other rolls: repeat until the two values agree.
        values = [0, 0]
        while True:
            before = list(values)
            for roller in (0, 1):
                values[roller] = sum(
                    chance * self._rolled_value(spaces, roller, dice, values[1 - roller])
                    for dice, chance in self.game.rolls.items()
                )
            if max(abs(new - old) for new, old in zip(values, before, strict=True)) < SETTLED:
                return values

    def _rolled_value(self, spaces, roller, dice, if_both_bust):
        payoffs = [((), if_both_bust)]
        for places in [(0,), (1,), (0, 1), (1, 0)]:
            payoffs.append((places, self._pick_value(spaces, roller, dice, places)))
        return self.round_value(roller, tuple(payoffs))

    def _pick_value(self, spaces, roller, dice, places):
        moved = [self.game.move_dogs(spaces, places, dice, die) for die in (0, 1)]
        by_die = [self.values(after)[1 - roller] for after in moved]
        if places[0] == 0:
            return max(by_die)
        if self.agent is None:
            return min(by_die)
        picks = self.agent.die_chances(self.game, spaces, places, dice)
        return sum(chance * by_die[die] for die, chance in picks.items())

    def _round_value(self, roller, payoffs):
        """`payoffs` pairs the seats in first and second place with the value of that ending."""
        payoff_of = dict(payoffs)

        def after(own, move, rival, reply):
            return sum(
                own_chance * rivals_chance * value(next_own, next_rival)
                for next_own, own_chance in self.results(own, move).items()
                for next_rival, rivals_chance in self.results(rival, reply).items()
            )

        @functools.cache
        def value(own, rival):
            if own.status != "drawing" and rival.status != "drawing":
                return payoff_of[places_of([own, rival], roller)]
            moves = self.game.moves(own)
            if self.agent is None:
                replies = self.game.moves(rival)
                return game_value([[after(own, m, rival, r) for r in replies] for m in moves])
            replies = self.agent.move_chances(self.game, rival)
            return max(
                sum(chance * after(own, move, rival, reply) for reply, chance in replies.items())
                for move in moves
            )

        return value(self.game.empty_hand, self.game.empty_hand)


def rollers_value(rules, spaces=(0, 0), max_draws=None):
    """The roller's chance under perfect play, from the roller's and the other's space."""
    return PlainSolver(rules, None, max_draws).values(tuple(spaces))[0]


def best_response_win_rate(rules, agent, max_draws=None):
    """How often the best opponent beats the agent, as the mean over who rolls first."""
    return sum(PlainSolver(rules, agent, max_draws).values((0, 0))) / 2
