"""The game as tables of numbers. How a round is solved is not known here.

endings          how a round can end, and what that pays
race             the track and the dice: from values to payoffs
sweeps           backward induction over pairs of spaces, with any method for the rounds
transitions      one player's states (sides) and moves, as arrays
sides            listing them, with the engine's own rules
positions        from observations to sides
value_function   what agents, the luck correction and the judge consult
size             which rules are covered, what they cost, and refusing what is too large
"""
