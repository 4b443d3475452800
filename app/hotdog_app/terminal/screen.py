"""Drawing the table, and telling what happens, with Rich."""

import time
from collections.abc import Sequence

from rich.console import Group
from rich.panel import Panel
from rich.table import Table as Grid
from rich.text import Text

from hotdog_agents.console import console, printable
from hotdog_env.render import text
from hotdog_env.rules import Rules
from hotdog_env.table import Player, Table

COLOURS = ("dark_orange", "dodger_blue1", "orchid", "spring_green3")
LONGEST_NAME = 20


def seat_names(names: Sequence[str]) -> list[str]:
    """Short names that tell the seats apart."""
    whole = [printable(name) for name in names]
    short = [n if len(n) <= LONGEST_NAME else "..." + n[3 - LONGEST_NAME :] for n in whole]
    return [f"{n} #{seat}" if short.count(n) > 1 else n for seat, n in enumerate(short)]


def _coins(player: Player) -> Text:
    styles = {"poop": "bold red", "doubler": "bold magenta"}
    coins = (Text(f"({text.coin_word(c)})", styles.get(str(c), "yellow")) for c in player.coins)
    return Text(" ").join(coins)


class Screen:
    def __init__(self, rules: Rules, names: Sequence[str], pause: float) -> None:
        self.rules, self.names, self._console = rules, names, console()
        self._pause = pause if self._console.is_terminal else 0.0

    def say(self, words: str | Text, style: str = "") -> None:
        self._console.print(words, style=style)

    def box(self, title: str, words: str) -> None:
        self._console.print(Panel(Text(words), title=Text(title), expand=False))

    def tell(self, table: Table, board: bool = True) -> None:
        """A sentence for each event; and the board, once the dogs have moved."""
        for event in table.events:
            style = "" if event.seat is None else COLOURS[event.seat]
            if event.kind == "roll":
                self.say("")
            bold = event.kind in ("roll", "win", "truncated")
            self.say(text.sentence(event, self.names), f"bold {style}" if bold else style)
        if board and any(event.kind in ("move", "truncated") for event in table.events):
            self.board(table)
        time.sleep(self._pause)

    def board(self, table: Table) -> None:
        race, hands = Grid.grid(padding=(0, 2)), Grid.grid(padding=(0, 2))
        for seat, (name, player) in enumerate(zip(self.names, table.players, strict=True)):
            who, lane = Text(name, COLOURS[seat]), Text(text.track(self.rules, player.position))
            lane.highlight_words(["@"], f"bold {COLOURS[seat]}")
            lane.highlight_words(["b", "K"], "bold")
            race.add_row(who, lane, Text(f"{player.position}/{self.rules.kennel}"))
            state = Text(text.status_words(player), "red" if player.status == "bust" else "")
            hands.add_row(who, Text(f"score {player.score}"), state, _coins(player))
        dice = " ".join(f"[{face}]" for face in table.dice)
        title = Text(f"Round {table.round}   dice {dice}   roller: {self.names[table.roller]}")
        key = Text("@ dog   b bone   K kennel", "dim")
        self._console.print(Panel(Group(race, "", hands), title=title, subtitle=key, expand=False))
