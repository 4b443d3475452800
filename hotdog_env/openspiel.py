"""The game for OpenSpiel. After this import, `pyspiel.load_game("python_hotdog_v1")` finds it.

In `python_hotdog_v1` every decision is simultaneous, and a seat with nothing to decide passes with
STOP, as OpenSpiel's learners need. In `python_hotdog` the die pick is one player's turn, and the
observations are those of version 0. In `python_hotdog_turns` the seats choose in turn, each in
secret; it is for algorithms that need a sequential game, such as ISMCTS.

`information_state_string` has perfect recall. `information_state_tensor` recalls the present round
and no earlier one, so the game's type does not claim to provide it.

It needs the extra `[openspiel]`. It has explicit chance, and is played on the engine's own rules.
Its parameters are:

    players: 2 to 4.
    rules: A preset, or the path of a rules file.
    max_idle_rounds: OpenSpiel needs every run of chance to end. So after this many rounds in a
        row in which all draw the poop at once, the game ends with no winner.
"""

from hotdog_env.adapters.openspiel import register_games

__all__: list[str] = []

register_games()
