"""The rules and chance, compiled. It knows nothing of observations, learners or policies.

`state` has the records, `rules` plays on them, `chance` throws the dice and draws the coins, and
`steps` joins the two. `referee` plays stated dice and coins, `narrator` tells a game as events, and
`compose` makes a given position.

Kernels do not check array bounds, so check whatever comes from a user before it reaches one.
May import `game` and `support`.
"""
