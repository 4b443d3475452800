"""The review of a game, in words."""

import textwrap
from collections.abc import Sequence

from hotdog_app.play.decisions import PUPIL, Decision, decimals_for
from hotdog_app.play.review import Account, Ledger
from hotdog_app.terminal.wording import action_words, in_a_sentence
from hotdog_env import Player
from hotdog_env.render.text import percentage

TITLE = "Review: your chance to win, in percentage points"
WIDTH = 74  # so that the frame around it fits in 80 columns
INDENT = " " * 8  # of a seat's mistakes, under their total


def review_words(ledger: Ledger, names: Sequence[str]) -> str:
    """The lines of a review. Those at the margin add up to the last, and the indented to theirs."""
    lines = [f"{ledger.start:6.1f}  At the start"]
    for account in ledger.accounts:
        lines += _account_lines(account, names)
    lines.append(f"{ledger.luck:+6.1f}  Luck: the dice, the coins, and all else")
    if ledger.limit is not None:
        lines.append(f"{ledger.limit:+6.1f}  The limit on rounds, which the chances leave out")
    lines.append(f"{ledger.end:6.1f}  At the end: the sum of these")
    return "\n".join(lines)


def _account_lines(account: Account, names: Sequence[str]) -> list[str]:
    whose = "Your mistakes" if account.seat == PUPIL else f"Mistakes by {names[account.seat]}"
    lines = [f"{account.total:+6.1f}  {whose}"]
    for decision, points in account.listed:
        figure = f"{INDENT}{points:+5.1f}  "
        lines += textwrap.wrap(
            _mistake_words(decision, names),
            WIDTH,
            initial_indent=figure,
            subsequent_indent=" " * len(figure),
        )
    if account.listed and account.others:
        lines.append(f"{INDENT}{account.others:+5.1f}  Smaller ones")
    return lines


def _mistake_words(decision: Decision, names: Sequence[str]) -> str:
    """The position, what was chosen, and what would have been better."""
    table = decision.table
    dice = " and ".join(map(str, table.dice))
    seats = "; ".join(map(_seat_words, names, table.players))
    chosen = decision.chances[decision.action]
    best = decision.chances[decision.best]
    decimals = decimals_for([chosen, best])
    return (
        f"Round {table.round}, dice {dice}: {seats}. "
        f"{names[decision.seat]} chose to {action_words(decision.action, table)} "
        f"({percentage(chosen, decimals)}% to win); "
        f"better to {action_words(decision.best, table)} ({percentage(best, decimals)}%)."
    )


def _seat_words(name: str, player: Player) -> str:
    where = f"{in_a_sentence(name)} on space {player.position}"
    if player.status == "bust":
        return f"{where}, bust"
    holding = f"{len(player.coins)} face down" if player.score is None else player.score
    return f"{where}, {player.status} with {holding}"
