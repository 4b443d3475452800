"""A game at the terminal: the questions, the hints and the review."""

import textwrap
from collections.abc import Sequence

from hotdog_agents import Explanation
from hotdog_app.play.coach import Coach, StandIn, Turn
from hotdog_app.play.decisions import PUPIL, Decision, best_actions, chance_words, decimals_for
from hotdog_app.play.match import Match
from hotdog_app.play.names import seat_names
from hotdog_app.play.outlook import has_near_limit, left_in_bag
from hotdog_app.play.review import Account, Ledger
from hotdog_app.terminal import wording
from hotdog_app.terminal.keys import Keyboard, keyboard
from hotdog_app.terminal.screen import Screen
from hotdog_app.terminal.wording import action_words, in_a_sentence
from hotdog_env import Action, Player, Table
from hotdog_env.render.text import coin_word, percentage
from hotdog_env.support.common import Array

# The dice have letters, since a digit would be taken for a face.
ACTION_KEYS = {
    "d": Action.DRAW,
    "r": Action.REFILL,
    "s": Action.STOP,
    "a": Action.TAKE_DIE_0,
    "b": Action.TAKE_DIE_1,
}
PIPED_DIE_KEYS = {"1": "a", "2": "b"}  # a script may also name a die by its place
HELP_KEYS = ("h", "?")
QUIT_KEY = "q"


def play_match(match: Match, helper: Coach | StandIn | None, pause: float) -> None:
    """Let the person play, until the game ends, they quit, or the input ends.

    With a coach, each choice shows its chance of winning, and a review follows the game. With a
    stand-in, each shows how often that would take it. `pause` is the seconds between events.
    """
    coach = helper if isinstance(helper, Coach) else None
    screen = Screen(match.rules, seat_names(match.names), pause)
    # The seed decides every coin, so with hidden ones it is told only at the end.
    title = "Casino Hot Dog" if match.rules.hidden else f"Casino Hot Dog (seed {match.seed})"
    screen.box(title, wording.how_to_play(match.rules))
    if coach and has_near_limit(match.rules):
        screen.say("The chances of winning leave out the limit on rounds.")
    if isinstance(helper, StandIn):
        screen.say(
            f"Perfect play is not known here, so the hints are those of the agent {helper.name}."
        )
    turns: list[Turn] = []
    with keyboard() as keys:
        table = _tell(screen, match.opening)
        while table.phase != "over":
            observations, masks = match.show()
            action: Action | None = Action.STOP
            if match.is_asked():
                hints = _hints(helper, observations[0], masks[0])
                action = _ask(screen, table, masks[0], hints, keys)
            if action is None:
                screen.say("You leave the table. Goodbye!")
                break
            match.ask_models()
            step = match.step(action)
            turns.append(Turn(table, observations, step.actions))
            table = _tell(screen, step.frames)
    if coach and turns:
        observations, _ = match.show()
        ledger = coach.review(turns, table, observations[0])
        screen.box(TITLE, review_words(ledger, screen.names))
    if match.rules.hidden:
        screen.say(f"The seed was {match.seed}.")


def _tell(screen: Screen, frames: Sequence[Table]) -> Table:
    """Tell these, and return the last. Until the end there is no board, as a question shows one."""
    for frame in frames:
        screen.tell(frame, board=frame.phase == "over")
    return frames[-1]


def _ask(
    screen: Screen, table: Table, mask: Array, hints: dict[Action, str], keys: Keyboard
) -> Action | None:
    """The person's choice, or None if they leave."""
    choices = {key: action for key, action in ACTION_KEYS.items() if mask[action]}
    if "b" in choices and table.dice[0] == table.dice[1]:
        del choices["b"]
    keys.discard_typed()  # it was pressed before the question could be seen
    screen.board(table)
    if hints and "d" in choices:
        bag = left_in_bag(screen.rules, table.players[0]) or []
        screen.say(f"  Left in your bag: {' '.join(map(coin_word, bag))}", "cyan")
    for letter, action in choices.items():
        consequences = wording.consequences(action, table, screen.rules, screen.names)
        screen.say(f"  [{letter}] {wording.action_words(action, table)} ({consequences})")
        if hints:
            screen.say(f"      {hints[action]}", "cyan")
    while True:
        screen.say(f"Your move: {', '.join(choices)} (h for help, q to quit)", "bold")
        key = keys.next_key() or QUIT_KEY
        if not keys.at_terminal:
            key = PIPED_DIE_KEYS.get(key, key)
        if key == "b" and "a" in choices and key not in choices:
            key = "a"  # the dice show the same
        if key == QUIT_KEY:
            return None
        if key in HELP_KEYS:
            screen.box("How to play", wording.how_to_play(screen.rules))
        elif key not in choices:
            screen.say(f"{key!a} is not one of your choices now.", "red")
        elif keys.was_repeat:
            keys.wait_for_release()
            screen.say(f"{key!a} came twice, or was held down, and counted once.", "red")
        else:
            return choices[key]


def _hints(helper: Coach | StandIn | None, observation: Array, mask: Array) -> dict[Action, str]:
    """A line for each legal action."""
    if isinstance(helper, Coach):
        explanation = helper.explain(observation)
        return {action: _hint_words(explanation, action) for action in explanation.chances}
    if helper is None:
        return {}
    mix = helper.mix(observation, mask)
    return {
        action: f"{helper.name} would do this {percentage(mix[action])}% of the time"
        for action in mix
    }


def _hint_words(hint: Explanation, action: Action) -> str:
    about = "" if hint.exact else "about "
    decimals = decimals_for(hint.chances.values())
    words = (
        f"wins {about}{chance_words(hint.chances[action], decimals)}; "
        f"perfect play: {percentage(hint.advice[action])}% of the time"
    )
    is_marked = len(hint.chances) > 1 and action in best_actions(hint)
    return f"{words}  <- best" if is_marked else words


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
