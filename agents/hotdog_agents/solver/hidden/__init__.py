"""Rounds whose coins lie face down, and in which nobody can refill.

The best response, for any number of players
    information_sets   what a seat can know
    sequence_form      from the rivals' strategies to the best response to them
    rounds             the same for a batch of rounds, as the judge and the solver use it
Equilibria
    cfr                of a round
    one_hand           of a game of one round, at three or four players
    solver             bounds on the value of a two-player race
    values             its value function
"""
