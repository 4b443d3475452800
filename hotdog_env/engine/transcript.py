"""Playing steps again with a log of the dice, coins and actions. The fast path keeps none."""

import numpy as np

from hotdog_env.engine.chance import OPENED, Log, begin_next_episode, play_chance_logged
from hotdog_env.engine.jit import allocating
from hotdog_env.engine.rules import answer, is_asked, seats
from hotdog_env.support import Array

# Beside chance's entries: FIRST_ROLLER with that seat when a game begins; and for each step,
# ACTION for each seat that is asked with its action, and then ANSWERED.
FIRST_ROLLER, ACTION, ANSWERED = range(OPENED + 1, OPENED + 4)


@allocating
def transcribe(games: Array, tables: Array, new_game: bool, actions: Array) -> Log:
    """Play on a table, and log all that happens.

    Args:
        games: The packed game.
        tables: (1,) the table, which is left as the steps leave it.
        new_game: Whether to begin the table's next episode first.
        actions: (steps, seats) uint8: legal actions.
    """
    game = games[0]
    table = tables[0]
    log = [(FIRST_ROLLER, 0, 0) for _ in range(0)]  # empty, and typed for the compiler
    if new_game:
        begin_next_episode(game, table)
        log.append((FIRST_ROLLER, int(np.int64(table.roller)), 0))
        play_chance_logged(game, table, log)
    for step in range(len(actions)):
        for seat in seats(game):
            if is_asked(table, seat):
                log.append((ACTION, seat, int(np.int64(actions[step, seat]))))
        log.append((ANSWERED, 0, 0))
        answer(game, table, actions[step])
        play_chance_logged(game, table, log)
    return log
