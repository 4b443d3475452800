"""Perfect play for two players, with the coins in view.

One round
    information_sets  without refill, every position at which a player decides
    layers        the hands, by the number of draws
    matrix_games  one opening of fists
    chase         play once the rival has stopped
    induction     play while both are drawing
    rounds        these together: from payoffs to a value, or to a bound from a horizon
The whole game
    solver        the sweeps, until the bounds are close enough
    anchors       with refill: sharing deep work between rounds
    planning      with refill: which rounds to solve deeply
Playing by a solution
    values        the value function
    round_cache   its rounds, solved on demand
    lookahead     the values inside one
    coarse        with refill: a small model of the deep part of a round
"""
