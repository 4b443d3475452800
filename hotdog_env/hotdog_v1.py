"""Casino Hot Dog for PettingZoo, version 1.

Two to four players race their dogs to the kennel. Each round two dice are thrown, and everyone
draws coins from a bag of their own, choosing at once and in secret whether to go on. The poop puts
its drawer out of the round. The best score picks a die to move by, and the second gets the other.

    env = hotdog_v1.env(num_players=3)             # AEC; `raw_env` is the same
    env = hotdog_v1.parallel_env(rules="young")    # Parallel

`help(hotdog_v1.env)` lists the arguments.

Agents:
    `player_0`, `player_1`, ..., clockwise.

Action space:
    `Discrete(5)`: 0 stop, 1 draw, 2 refill, 3 take die 0, 4 take die 1. A seat with nothing to
    decide passes with 0. A masked action is replaced by a legal one, and `info["replaced"]` is 1.

Observation space:
    `Dict` of `action_mask`, (5,) int8, and `observation`, a float32 vector: 48, 71 or 94 numbers
    for 2, 3 or 4 players under `standard`. `observation_fields` gives each field's slice. Below, n
    is the number of players and k that of the coins' values. Entries by seat start with the
    observer and go clockwise. They lie from 0 to 1, unless a range is given.

    picking           1      1 during the die pick
    roller            n      1 for the seat that threw the dice, which loses ties
    pips, bone        2, 2   each die's pips, over the most on any face; and 1 if it shows the bone
    position          n      the dog's space, over the kennel's
    drawing, stopped  n, n   flags; a seat with neither is bust
    score             n      over S, the first power of two above the sum of the coins; 0 to 8
    doubled           n      1 if the seat has drawn the doubler in this round
    doubler_on_table  n      1 if the doubler is out of its bag now
    first, second     n, n   the places, during the die pick
    coins_on_table    n * k  by seat, then by rising value: the share of those coins that are out

    And, unless `features="basic"`:

    score_lead        n - 1  4 * (own score - the rival's) / S, clipped to -4..4
    outranks          n - 1  1 if the observer's score beats the rival's, ties included
    position_lead     n - 1  (own space - the rival's) / the kennel's, from -1 to 1
    poop_chance       n      of the seat's next draw
    may_refill        n      flag
    landing           n * 2  by seat, then by die: where it would take the dog, over the kennel
    landing_wins      n * 2  1 where that is the kennel

    With hidden coins (`rules="poker"`: 42, 57 or 72 numbers), `score`, `doubled`,
    `doubler_on_table` and `coins_on_table` are the observer's alone, and there is no `score_lead`
    or `outranks`. Two fields follow `coins_on_table`, and stay when a seat stops or goes bust:

    draws             n      coins drawn in this round, over those of a full bag; 0 to 8 with refill
    coins_out         n      coins on the table now, over the same

Rewards:
    When a dog reaches the kennel, +1 to its seat and -1 / (n - 1) to each other. Otherwise 0, also
    when the game is truncated after `max_rounds`. `shaping` adds a reward for gaining ground.
"""

from hotdog_env.adapters.aec import HotDogAEC
from hotdog_env.adapters.parallel import HotDogParallel

__all__ = ["env", "parallel_env", "raw_env"]

env = raw_env = HotDogAEC
parallel_env = HotDogParallel
