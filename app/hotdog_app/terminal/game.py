"""A game at the terminal: the questions, the hints and the review."""

from collections.abc import Iterator, Sequence

from hotdog_agents import Explanation
from hotdog_app.play import Coach, Match, Turn
from hotdog_app.terminal import wording
from hotdog_app.terminal.keys import keys
from hotdog_app.terminal.screen import Screen, seat_names
from hotdog_env import Action, Rules, Table
from hotdog_env.support import Array

ACTION_KEYS = {
    "d": Action.DRAW,
    "r": Action.REFILL,
    "s": Action.STOP,
    "1": Action.TAKE_DIE_0,
    "2": Action.TAKE_DIE_1,
}
HELP_KEYS = ("h", "?")
QUIT_KEY = "q"
REVIEWED_DECISIONS = 5


def play_match(match: Match, coach: Coach | None, pause: float) -> None:
    """Let the person play, until the game ends, they quit, or the input ends.

    Args:
        match: A new one, with the person in seat 0.
        coach: If given, each choice shows its chance of winning, and a review follows the game.
        pause: The seconds between the things that happen.

    Raises:
        HotDogError: An agent fails.
    """
    screen = Screen(match.rules, seat_names(match.names), pause)
    # The seed decides every coin, so with hidden ones it is told only at the end.
    title = "Casino Hot Dog" if match.rules.hidden else f"Casino Hot Dog (seed {match.seed})"
    screen.box(title, wording.how_to_play(match.rules))
    turns: list[Turn] = []  # those in which the person had a decision
    with keys() as pressed:
        _tell(screen, match.opening())
        while (table := match.table()).phase != "over":
            if not match.is_asked():
                _tell(screen, match.step(Action.STOP).frames)
                continue
            observations, masks = match.show()
            hint = coach.explain(observations[0]) if coach else None
            action = _ask(screen, table, masks[0], hint, pressed)
            if action is None:
                screen.say("You leave the table. Goodbye!")
                break
            step = match.step(action)
            turns.append(Turn(table, observations, step.actions))
            _tell(screen, step.frames)
    if coach and turns:
        _review(screen, coach, turns)
    if match.rules.hidden:
        screen.say(f"The seed was {match.seed}.")


def show_replay(tables: Sequence[Table], rules: Rules, names: Sequence[str], pause: float) -> None:
    """Tell a recorded game again.

    Args:
        tables: The table after each thing that happened. There is at least one.
        rules: The game's.
        names: Of the seats, as from `seat_names`.
        pause: The seconds between the tables.
    """
    screen = Screen(rules, names, pause)
    for table in tables:
        screen.tell(table)
    if tables[-1].phase != "over":
        screen.say("The game was left unfinished here.")


def _tell(screen: Screen, frames: Sequence[Table]) -> None:
    """Until the end there is no board here, as the next question shows one."""
    for frame in frames:
        screen.tell(frame, board=frame.phase == "over")


def _ask(
    screen: Screen, table: Table, mask: Array, hint: Explanation | None, pressed: Iterator[str]
) -> Action | None:
    """The person's choice, or None if they leave."""
    choices = {key: action for key, action in ACTION_KEYS.items() if mask[action]}
    screen.board(table)
    for key, action in choices.items():
        consequences = wording.consequences(action, table, screen.rules, screen.names)
        screen.say(f"  [{key}] {wording.action_words(action, table)} ({consequences})")
        if hint:
            about = "" if hint.exact else "about "
            wins = f"wins {about}{hint.chances[action]:.1%}"
            screen.say(f"      {wins}; perfect play: {hint.mix[action]:.0%} of the time", "cyan")
    while True:
        screen.say(f"Your move: {', '.join(choices)} (h for help, q to quit)", "bold")
        key = next(pressed, QUIT_KEY)
        if key == QUIT_KEY:
            return None
        if key in choices:
            return choices[key]
        if key in HELP_KEYS:
            screen.box("How to play", wording.how_to_play(screen.rules))
        else:
            screen.say(f"{key!a} is not one of your choices now.", "red")


def _review(screen: Screen, coach: Coach, turns: Sequence[Turn]) -> None:
    mistakes = coach.costliest(turns, REVIEWED_DECISIONS)
    words = "\n".join(map(wording.mistake_words, mistakes))
    screen.box(
        "Your costliest decisions, in points of winning chance",
        words or "None: no decision of yours cost anything to speak of.",
    )
