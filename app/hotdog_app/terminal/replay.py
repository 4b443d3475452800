"""A record at the terminal: listing its games, telling one, and stepping through them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hotdog_app.play.listing import open_nearest, summary
from hotdog_app.play.names import seat_names
from hotdog_app.play.outlook import replayed_tables
from hotdog_app.terminal.keys import keyboard
from hotdog_app.terminal.screen import Screen
from hotdog_env import HotDogError, Rules, Table
from hotdog_env.records.reading import Entry
from hotdog_env.support.text import printable

STEP_KEYS = {"f": 1, "b": -1}
GAME_KEYS = {"n": 1, "p": -1}
QUIT_KEY = "q"
KEYS_HELP = "f forward, b back, n next game, p previous game, q quit"
UNFINISHED = "The game was left unfinished here."
UNREADABLE = {"damaged": "damaged", "newer": "from a newer release", "illegal": "breaks the rules"}
NO_WINNER = {"truncated": "nobody", "unfinished": "(unfinished)"}


class ShownGame(NamedTuple):
    """A recorded game, ready to be told: one or more tables, and its `seat_names`."""

    rules: Rules
    names: list[str]
    tables: list[Table]

    @classmethod
    def of(cls, entry: Entry) -> "ShownGame":
        """Play a record's game again. A `HotDogError` is raised if it cannot be shown."""
        game = entry.game()
        return cls(game.rules, seat_names(game.seats, entry.agents), replayed_tables(game))


def list_games(entries: Iterable[Entry]) -> None:
    """Print a line for each game, as soon as it is read."""
    print(f"{'Game':>6}  {'Rounds':>6}  {'Winner':<23}  Seats")
    for entry in entries:
        print(f"{entry.number:>6}  {_summary_words(entry)}")


def show_replay(game: ShownGame, pause: float) -> None:
    """Tell a game from start to end, with `pause` seconds between its tables."""
    screen = Screen(game.rules, game.names, pause)
    for table in game.tables:
        screen.tell(table)
    if game.tables[-1].phase != "over":
        screen.say(UNFINISHED)


def step_through(entries: Sequence[Entry], number: int) -> None:
    """Let the person go back and forth in a record by keys, from this game on, counting from 1."""
    number, game = open_nearest(entries, number, 0, ShownGame.of)
    step = 0
    with keyboard() as keys:
        while True:
            screen = _show_step(game, step)
            place = f"Game {number:,} of {len(entries):,}, step {step + 1} of {len(game.tables)}"
            screen.say(f"{place}\n{KEYS_HELP}", "bold")
            key = keys.next_key() or QUIT_KEY
            if key == QUIT_KEY:
                return
            if key in STEP_KEYS:
                step = min(max(step + STEP_KEYS[key], 0), len(game.tables) - 1)
            elif key in GAME_KEYS and (found := _neighbour(screen, entries, number, key)):
                number, game = found
                step = 0


def _show_step(game: ShownGame, step: int) -> Screen:
    screen = Screen(game.rules, game.names, pause=0)
    table = game.tables[step]
    screen.tell(table, board=False)
    screen.board(table)
    if table is game.tables[-1] and table.phase != "over":
        screen.say(UNFINISHED)
    return screen


def _neighbour(
    screen: Screen, entries: Sequence[Entry], number: int, key: str
) -> tuple[int, ShownGame] | None:
    """The next or previous sound game, with its number. If there is none, the person is told."""
    direction = GAME_KEYS[key]
    try:
        found, game = open_nearest(entries, number + direction, direction, ShownGame.of)
    except HotDogError as error:
        screen.say(f"No further game: {printable(error)}", "red")
        return None
    if passed_over := abs(found - number) - 1:
        screen.say(f"Passed over {passed_over:,} that cannot be shown.", "red")
    return found, game


def _summary_words(entry: Entry) -> str:
    game = summary(entry)
    if "damage" in game:
        return f"{UNREADABLE[game['why']]}: {printable(game['damage'])}"
    names = seat_names(game["seats"], entry.agents)
    winner = NO_WINNER[game["ending"]] if game["winner"] is None else names[game["winner"]]
    return f"{game['rounds']:>6}  {winner:<23}  {', '.join(names)}"
