"""A game at the terminal: the questions, the hints and the review."""

from collections.abc import Iterator
from typing import NamedTuple

from hotdog_agents import Explanation, explain
from hotdog_app.match import Match
from hotdog_app.terminal.keys import keys
from hotdog_app.terminal.screen import Screen, seat_names
from hotdog_env import Action, Rules, Table
from hotdog_env.engine.game import landing
from hotdog_env.engine.state import Array, pack
from hotdog_env.render.text import coin_word, face_words
from hotdog_env.rules import full_bag
from hotdog_env.table import code_of

KEYS = {
    "d": Action.DRAW,
    "r": Action.REFILL,
    "s": Action.STOP,
    "1": Action.TAKE_DIE_0,
    "2": Action.TAKE_DIE_1,
}
REVIEWED, NOTICEABLE = 5, 5e-4


class Decision(NamedTuple):
    cost: float  # in chance of winning
    story: str


def how_to_play(rules: Rules) -> str:
    lines = [
        f"Race your dog to the kennel, on space {rules.kennel}.",
        "Each round two dice are rolled, and everyone draws coins for them.",
        f"Each bag holds: {' '.join(map(coin_word, full_bag(rules)))}",
        "All choose at once, in secret: draw another coin, or stop.",
        "Numbers add up to your score. The poop puts you out of the round.",
        "x2 doubles your score, but you need a number before you may stop." * rules.doubler,
        "With most coins out you may refill the bag, keeping your score." * rules.refill,
        "The best score picks a die and moves; the second gets the other.",
        "A bone jumps to the next bone space, or from the last to the kennel.",
        "Ties go clockwise from the roller, who comes last.",
    ]
    return "\n".join(filter(None, lines))


def _words(action: Action, table: Table) -> str:
    if action < Action.TAKE_DIE_0:
        return action.name.lower()
    return f"take {face_words(table.dice[action - Action.TAKE_DIE_0])}"


def _details(action: Action, table: Table, screen: Screen) -> str:
    rules, own = screen.rules, table.players[0]
    if action == Action.STOP:
        return f"keep {own.score}"
    if action == Action.DRAW:
        return f"{own.poop_chance:.0%} chance of poop"
    game = pack(rules, len(table.players))[0]
    if action == Action.REFILL:
        return f"put your coins back and draw: {rules.poops / game['bag_size']:.0%} chance of poop"

    def goes(seat: int, die: int) -> str:
        space = landing(game, table.players[seat].position, code_of(table.dice[die]))
        return "the kennel" if space == rules.kennel else f"space {space}"

    die = action - Action.TAKE_DIE_0
    if table.second is None or goes(0, die) == "the kennel":
        return f"you go to {goes(0, die)}"
    return (
        f"you go to {goes(0, die)}, {screen.names[table.second]} to {goes(table.second, 1 - die)}"
    )


def _ask(
    screen: Screen, table: Table, mask: Array, hint: Explanation | None, pressed: Iterator[str]
) -> Action | None:
    """The person's choice, or None if they leave."""
    choices = {key: action for key, action in KEYS.items() if mask[action]}
    screen.board(table)
    for key, action in choices.items():
        screen.say(f"  [{key}] {_words(action, table)} ({_details(action, table, screen)})")
        if hint:
            about, mix = "" if hint.exact else "about ", f"{hint.mix[action]:.0%} of the time"
            screen.say(f"      wins {about}{hint.chances[action]:.1%}; perfect play: {mix}", "cyan")
    while True:
        screen.say(f"Your move: {', '.join(choices)} (h for help, q to quit)", "bold")
        key = next(pressed, "q")
        if key in choices or key == "q":
            return choices.get(key)
        if key in "h?":
            screen.box("How to play", how_to_play(screen.rules))
        else:
            screen.say(f"{key!a} is not one of your choices now.", "red")


def _judged(action: Action, hint: Explanation, table: Table) -> Decision:
    best, (own, rival) = max(hint.chances, key=hint.chances.__getitem__), table.players
    scores = f"{own.score} against {rival.score if rival.status != 'bust' else 'bust'}"
    chose, better = (f"{_words(a, table)} ({hint.chances[a]:.1%})" for a in (action, best))
    story = f"round {table.round}, at {scores}: you chose to {chose}; better to {better}"
    return Decision(hint.chances[best] - hint.chances[action], story)


def _review(decisions: list[Decision], screen: Screen) -> None:
    costly = sorted((d for d in decisions if d.cost >= NOTICEABLE), reverse=True)[:REVIEWED]
    lines = [f"-{100 * decision.cost:.1f}  {decision.story}" for decision in costly]
    words = "\n".join(lines) or "None: no decision of yours cost anything to speak of."
    screen.box("Your costliest decisions, in points of winning chance", words)


def play(match: Match, hints: bool, pause: float) -> None:
    screen, decisions = Screen(match.rules, seat_names(match.names), pause), []
    screen.box(f"Casino Hot Dog (seed {match.seed})", how_to_play(match.rules))
    frames = match.opening()
    with keys() as pressed:
        while True:
            for frame in frames:
                screen.tell(frame, board=frame.phase == "over")
            table, action = match.table(), Action.STOP
            if table.phase == "over":
                break
            if match.is_asked():
                observations, masks = match.show()
                hint = explain(observations[0], match.rules) if hints else None
                if (chosen := _ask(screen, table, masks[0], hint, pressed)) is None:
                    screen.say("You leave the table. Goodbye!")
                    break
                action = chosen
                decisions += [_judged(action, hint, table)] if hint else []
            frames = match.step(action).frames
    if decisions:
        _review(decisions, screen)
