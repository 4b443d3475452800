"""The terminal's words for the rules, for the choices, and for a tie."""

from collections.abc import Sequence

from hotdog_app.play.outlook import Tie, can_refill, has_near_limit, landings
from hotdog_env import Action, Rules, Table
from hotdog_env.game.rules import full_bag
from hotdog_env.render.text import YOU, coin_word, face_words, percentage


def how_to_play(rules: Rules) -> str:
    """These rules in a few lines."""
    lines = [
        f"Race your dog to the kennel, on space {rules.kennel}.",
        "Each round two dice are rolled, and everyone draws coins for them.",
        f"Each bag holds: {' '.join(map(coin_word, full_bag(rules)))}",
        "All choose at once, in secret: draw another coin, or stop.",
        "Numbers add up to your score. The poop puts you out of the round.",
    ]
    if rules.hidden:
        lines.append("Coins lie face down: you see how many a rival has, and any poop.")
        lines.append("They are turned up when nobody is drawing. A stop may be a bluff.")
    if rules.doubler:
        lines.append("x2 doubles your score, but you need a number before you may stop.")
    if can_refill(rules):
        lines.append("With most coins out you may refill the bag, keeping your score.")
    lines.append("The best score picks a die and moves; the second gets the other.")
    lines.append("Ties go clockwise from the roller, who comes last.")
    if any("bone" in die for die in rules.dice):
        to_next = "A bone jumps to the next bone space, or from the last to the kennel."
        lines.append(to_next if rules.bones else "A bone jumps straight to the kennel.")
    if has_near_limit(rules):
        lines.append(f"If no dog is home after round {rules.max_rounds}, nobody wins.")
    return "\n".join(lines)


def action_words(action: Action, table: Table) -> str:
    """The action as a verb, such as "stop", or "take" and the die's face."""
    if action < Action.TAKE_DIE_0:
        return action.name.lower()
    return f"take {face_words(table.dice[action - Action.TAKE_DIE_0])}"


def consequences(action: Action, table: Table, rules: Rules, names: Sequence[str]) -> str:
    """What a legal action would mean for the person in seat 0, such as "13% chance of poop"."""
    person = table.players[0]
    if action == Action.STOP:
        return f"keep {person.score}"
    if action == Action.DRAW:
        return f"{percentage(person.poop_chance)}% chance of poop"
    if action == Action.REFILL:
        poop_chance = rules.poops / len(full_bag(rules))
        return f"put your coins back and draw: {percentage(poop_chance)}% chance of poop"
    die = action - Action.TAKE_DIE_0
    own_space = landings(rules, table, 0)[die]
    own_move = f"you go to {_space_words(own_space, rules)}"
    if table.second is None or own_space == rules.kennel:
        return own_move
    seconds_space = landings(rules, table, table.second)[1 - die]
    return f"{own_move}, {names[table.second]} to {_space_words(seconds_space, rules)}"


def tie_words(tie: Tie, table: Table, names: Sequence[str]) -> str:
    """Why a tie at this table fell as it did."""
    ahead = in_a_sentence(names[tie.ahead])
    behind = in_a_sentence(names[tie.behind])
    if tie.behind == table.roller:
        reason = "the roller loses ties"
    else:
        reason = f"ties go clockwise from the roller, {in_a_sentence(names[table.roller])}"
    return f"A tie at {tie.score}: {ahead} before {behind}, as {reason}."


def in_a_sentence(name: str) -> str:
    """A seat's name, as it is written after the first word."""
    return name.lower() if name == YOU else name


def _space_words(space: int, rules: Rules) -> str:
    return "the kennel" if space == rules.kennel else f"space {space}"
