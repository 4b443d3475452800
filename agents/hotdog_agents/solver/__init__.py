"""Perfect play: the value of a game, and the equilibrium at any position. Start at `solution`.

A game is solved by backward induction over the race, which knows a round only by how it ends. At
two players, they are the *roller* and the *other*; or *own* and *rival*, where either may be meant.
"""
