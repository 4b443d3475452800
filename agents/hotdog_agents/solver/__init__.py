"""Perfect play: the value of a game, and the equilibrium at any position.

A game is solved by backward induction over the race, which knows a round only by how it ends.
Each folder says in its `__init__` what to read first.

    model/        the game as tables of numbers: the race, hands, endings, and what size that is
    open/         a round with its coins in view: matrix games, and the horizons of refill
    hidden/       a round with its coins face down: information sets, sequence form, CFR
    solution      `solve`
    storage       solutions on disk
    loading       the value function of some rules
    explanation   `explain`
    charts        the data of the pictures of perfect play

At two players, they are the *roller* and the *other*. Where either may be meant, they are *own* and
*rival*. This package may import `budget` and `hotdog_env`.
"""
