"""One round with hidden coins and no refill, as a linear programme in sequence form.

A player's variables are their *plans*: (hand, what they have seen of the rival, move). Each is the
chance of coming to that hand and making that move, if the rival does what was seen. None of the
product's short cuts is taken: a player whose rival is bust may draw on.
"""

import itertools
from collections import defaultdict

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from reference.plain_game import PlainRules, places_of

STILL_DRAWING = ("drawing", None)


def seen_of(status, draws, own_draws):
    """What a player with so many coins has seen of a rival who ends with this status and draws."""
    out_by_then = draws <= own_draws if status == "bust" else draws < own_draws
    return (status, draws) if out_by_then else STILL_DRAWING


def list_plans(game):
    """Follow one player through the round.

    Returns:
        The plans; {(hand, seen): {plan: chance that it leads there}}; and the same for each *exit*,
        which is (the hand that is out, its draws, the coins held at the last decision, seen).
    """
    plans, inflows, exits = [], {(game.empty_hand, STILL_DRAWING): {}}, defaultdict(dict)
    to_visit = list(inflows)
    for hand, seen in to_visit:
        for move in game.moves(hand):
            plan = len(plans)
            plans.append((hand, seen))
            for after, chance in game.results(hand, move).items():
                if after.status != "drawing":
                    exits[after, hand.draws + (move == "draw"), hand.draws, seen][plan] = chance
                    continue
                news = [("stopped", hand.draws), ("bust", after.draws)]
                for next_seen in [seen, *news] if seen == STILL_DRAWING else [seen]:
                    if (after, next_seen) not in inflows:
                        to_visit.append((after, next_seen))
                    inflows.setdefault((after, next_seen), {})[plan] = chance
    return plans, inflows, exits


def as_matrix(rows, width):
    matrix = sparse.dok_array((len(rows), width))
    for index, row in enumerate(rows):
        for plan, chance in row.items():
            matrix[index, plan] = chance
    return matrix.tocsr()


def round_value(rules, first, second, alone, beaten, both_bust):
    """The roller's value of a round whose endings pay them these."""
    pays = {(0, 1): first, (1, 0): second, (0,): alone, (1,): beaten, (): both_bust}
    plans, inflows, exits = list_plans(PlainRules(rules))

    # Two exits are of one round if each player saw what the other did.
    by_exits = np.zeros((len(exits), len(exits)))
    for (row, own), (column, rival) in itertools.product(enumerate(exits), repeat=2):
        if all(a[3] == seen_of(b[0].status, b[1], a[2]) for a, b in [(own, rival), (rival, own)]):
            by_exits[row, column] = pays[places_of([own[0], rival[0]], roller=0)]
    to_exits = as_matrix(exits.values(), len(plans))
    payoffs = to_exits.T @ sparse.csr_array(by_exits) @ to_exits

    # What flows out of each (hand, seen) is what flows in, and 1 flows into the first.
    outflows = defaultdict(dict)
    for plan, where in enumerate(plans):
        outflows[where][plan] = 1
    balance = as_matrix([outflows[where] for where in inflows], len(plans))
    balance -= as_matrix(inflows.values(), len(plans))
    source = np.eye(1, len(inflows))[0]

    # Maximise over the roller's plans, and over the dual of the other's best response.
    return -linprog(
        np.concatenate([np.zeros(len(plans)), -source]),
        A_ub=sparse.hstack([-payoffs.T, balance.T]),
        b_ub=np.zeros(len(plans)),
        A_eq=sparse.hstack([balance, sparse.csr_array((len(inflows), len(inflows)))]),
        b_eq=source,
        bounds=[(0, None)] * len(plans) + [(None, None)] * len(inflows),
        options={"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10},
    ).fun
