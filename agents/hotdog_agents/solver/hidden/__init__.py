"""Rounds whose coins lie face down, and in which nobody can refill.

information_sets   what a player can know
sequence_form      from a strategy to the best response to it
cfr                the equilibrium of a round
solver             bounds on the value of a two-player race
values             its value function
"""
