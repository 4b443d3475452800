"""Drawing the table, and telling what happens, with Rich."""

import time
from collections.abc import Sequence

from rich.console import Group
from rich.panel import Panel
from rich.table import Table as Grid
from rich.text import Text

from hotdog_agents.console import plain_console
from hotdog_app.play.outlook import ties
from hotdog_app.terminal.wording import tie_words
from hotdog_env import Event, Player, Rules, Table
from hotdog_env.render.text import coin_word, score_words, sentence, status_words, track

SEAT_COLOURS = ("dark_orange", "dodger_blue1", "orchid", "spring_green3")
COIN_STYLES = {"poop": "bold red", "doubler": "bold magenta", "hidden": "dim"}
NUMBER_STYLE = "yellow"


class Screen:
    """Standard output, for one game. At a terminal, it waits `pause` seconds after each `tell`."""

    def __init__(self, rules: Rules, names: Sequence[str], pause: float) -> None:
        self.rules = rules
        self.names = names
        self._console = plain_console()
        self._pause = pause if self._console.is_terminal else 0.0

    def say(self, words: str, style: str = "") -> None:
        """Print a line, in a Rich style such as "bold red"."""
        self._console.print(words, style=style)

    def box(self, title: str, words: str) -> None:
        """Print some lines in a frame."""
        self._console.print(Panel(Text(words), title=Text(title), expand=False))

    def tell(self, table: Table, board: bool = True) -> None:
        """Print a sentence for each event and, with `board`, the board once the dogs have moved."""
        for event in table.events:
            if event.kind == "roll":
                self.say("")
            self.say(sentence(event, self.names), _event_style(event))
        for tie in ties(table):
            self.say(tie_words(tie, table, self.names))
        if board and any(event.kind in ("move", "truncated") for event in table.events):
            self.board(table)
        time.sleep(self._pause)

    def board(self, table: Table) -> None:
        """Print each dog's lane, and below them each player's score and coins."""
        lanes = Grid.grid(padding=(0, 2))
        hands = Grid.grid(padding=(0, 2))
        for seat, player in enumerate(table.players):
            name = Text(self.names[seat], SEAT_COLOURS[seat])
            lane = Text(track(self.rules, player.position))
            lane.highlight_words(["@"], f"bold {SEAT_COLOURS[seat]}")
            lane.highlight_words(["b", "K"], "bold")
            lanes.add_row(name, lane, Text(f"{player.position}/{self.rules.kennel}"))
            status = Text(status_words(player), "red" if player.status == "bust" else "")
            hands.add_row(name, Text(f"score {score_words(player)}"), status, _coins(player))
        dice = " ".join(f"[{face}]" for face in table.dice)
        title = Text(f"Round {table.round}   dice {dice}   roller: {self.names[table.roller]}")
        key = Text("@ dog   b bone   K kennel", "dim")
        self._console.print(Panel(Group(lanes, "", hands), title=title, subtitle=key, expand=False))


def _event_style(event: Event) -> str:
    colour = "" if event.seat is None else SEAT_COLOURS[event.seat]
    return f"bold {colour}" if event.kind in ("roll", "win", "truncated") else colour


def _coins(player: Player) -> Text:
    return Text(" ").join(
        Text(f"({coin_word(coin)})", COIN_STYLES.get(str(coin), NUMBER_STYLE))
        for coin in player.coins
    )
