"""The game for OpenSpiel. After this import, `pyspiel.load_game("python_hotdog_v1")` finds it.

In `python_hotdog_v1` every decision is simultaneous, and a seat with nothing to decide passes with
STOP, as OpenSpiel's learners need. In `python_hotdog` the die pick is one player's turn, and the
observations are those of version 0.

It needs the extra `[openspiel]`. It is a simultaneous-move game with explicit chance, played on
the engine's own rules. Its parameters are:

    players: 2 to 4.
    rules: A preset, or the path of a rules file.
    max_idle_rounds: OpenSpiel needs every run of chance to end. So after this many rounds in a
        row in which all draw the poop at once, the game ends with no winner.
"""

from hotdog_env.adapters.openspiel import register_games

__all__: list[str] = []

register_games()
