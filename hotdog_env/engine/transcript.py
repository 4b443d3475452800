"""Playing steps again with a log of the dice, coins and actions. The fast path keeps none."""

from hotdog_env.engine.chance import OPENED, Log, play_chance_logged
from hotdog_env.engine.jit import allocating, int64
from hotdog_env.engine.rules import answer, is_asked, seats
from hotdog_env.support.arrays import Array

# Beside chance's entries: for each step, ACTION for each seat that is asked with its action, and
# then ANSWERED.
ACTION, ANSWERED = range(OPENED + 1, OPENED + 3)


@allocating
def transcribe(games: Array, tables: Array, actions: Array) -> Log:
    """Play on at a table, first any chance that it waits for, and log all that happens.

    Args:
        games: The packed game.
        tables: (1,) the table, which is left as the steps leave it.
        actions: (steps, seats) uint8: legal actions.
    """
    game = games[0]
    table = tables[0]
    log = [(ACTION, 0, 0) for _ in range(0)]  # empty, and typed for the compiler
    play_chance_logged(game, table, log)
    for step in range(len(actions)):
        for seat in seats(game):
            if is_asked(table, seat):
                log.append((ACTION, seat, int64(actions[step, seat])))
        log.append((ANSWERED, 0, 0))
        answer(game, table, actions[step])
        play_chance_logged(game, table, log)
    return log
