"""Whole games without refill, under strategies that are arrays. In reading order:

profile       a strategy in every seat: the rounds at one position, and where they lead
values        backward induction: each seat's chance to win, and its best response's
visits        the other way: how often games come to each position, and when they end
equilibrium   CFR+ at each position, for three or four players
"""
