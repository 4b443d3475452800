"""Exact best responses, chances to win and mistakes, for rules without refill.

That is for two players with open coins, and for any number with hidden coins. In reading order:

    strategies        asking an agent about each information set that it can reach
    network           the same for a network, with its first layer worked out beforehand
    open_rounds       a round with open coins; the solver's `hidden/rounds.py` is its twin
    profile           an agent in every seat: the rounds at one position, and where they lead
    race              backward induction over the positions
    running           its progress, and whether it fits in the time
    checkpoints       going on after an interruption
    response          the best response as an agent
    mistakes          a forward pass, which shares the exploitability out among the decisions
"""
