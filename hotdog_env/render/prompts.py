"""The game for a player who reads and writes: the rules in words, and moves as words."""

import re
from collections.abc import Sequence

import numpy as np

from hotdog_env.engine.rules import enough_to_refill
from hotdog_env.engine.state import pack_game
from hotdog_env.game.actions import DRAW, STOP, TAKE_DIE_0
from hotdog_env.game.rules import Rules, full_bag
from hotdog_env.render.text import coin_word
from hotdog_env.support.arrays import Array

MOVE_WORDS = ("stop", "draw", "refill", "die 0", "die 1")  # by action

_MOVE = r"\b(stop|draw|refill|die ?[01])\b"
_THOUGHTS = re.compile(r"<think>.*?(</think>|$)", re.DOTALL)
_DECLARED = re.compile(
    rf"\b(?:answer|move|action|choice|decision)(?: is| ?:) (?:to |take )?{_MOVE}(?! or )"
)
_REJECTED = re.compile(
    rf"\b(?:not|never|dont|wont|cant|cannot|shouldnt|than|of) (?:to |take )?{_MOVE}"
)
_QUESTIONS = re.compile(r"[^.!?\n]*\?")
_SUPPOSITIONS = re.compile(r"\b(?:if|unless|because|since)\b[^,;.!\n]*")
_CLAUSE_ENDS = re.compile(r"[.!;\n]|\b(?:so|therefore|thus)\b")


def rules_text(rules: Rules, num_players: int) -> str:
    """The rules in force, and how to answer. It is the same for every seat and position."""
    game = pack_game(rules, num_players)[0]
    bag = full_bag(rules)
    faces = [" ".join(map(str, die)) for die in rules.dice]
    lines = [
        f"You are one of {num_players} players in a game. Each has a dog on a track, starting on "
        f"space 0. The first dog to reach space {rules.kennel} wins. Play to win.",
        f"In each round one player rolls two dice. The faces of die 0 are {faces[0]}, and those of "
        f"die 1 are {faces[1]}. The next player rolls in the next round.",
        f"Each player has a bag of these coins: {' '.join(map(coin_word, bag))}. Everyone draws "
        "one at random. Then, again and again, all who are still drawing choose at once and in "
        "secret: draw another coin, or stop for this round.",
        "Your score is the sum of your number coins. If you draw the poop you are bust, and out of "
        "the round.",
    ]
    if rules.doubler:
        lines.append("The coin x2 doubles your score. You may not stop before you have any points.")
    if enough := [
        coins for coins in range(len(bag) - rules.poops + 1) if enough_to_refill(game, coins)
    ]:
        lines.append(
            f"With {enough[0]} or more coins out, you may refill: put them back in the bag and "
            "draw one. You keep your points and your doubling."
        )
    lines.append(
        "Coins lie face down until nobody is drawing. You see only how many each rival has, and "
        "who has stopped or gone bust."
        if rules.hidden
        else "All coins lie face up."
    )
    lines.append(
        "When nobody is drawing, the highest score picks a die and moves by it. Then the second "
        "highest moves by the other die. Ties go to the first player after the roller. Nobody who "
        "is bust moves. Then all coins go back in the bags."
    )
    if any("bone" in die for die in rules.dice):
        stops = " ".join(map(str, [*rules.bones, rules.kennel]))
        lines.append(f"A bone moves a dog to the next of these spaces: {stops}.")
    lines.append(
        "Answer with one of the legal moves. If you reason first, end with the move alone."
    )
    return "\n".join(lines)


def moves_text(mask: Array) -> str:
    """The legal moves of a (5,) mask, as a sentence."""
    return f"Legal moves: {', '.join(MOVE_WORDS[action] for action in np.flatnonzero(mask))}."


def default_move(mask: Array) -> int:
    """What an unreadable reply counts as: stop; or draw if that is illegal; or die 0."""
    return next(action for action in (STOP, DRAW, TAKE_DIE_0) if mask[action])


def read_move(reply: str, mask: Array) -> int | None:
    """The move that a reply makes, or None if that is none, is ambiguous, or is illegal.

    The first of these that is there counts: the last move that is declared, as in "Answer: stop";
    a sentence that is a move alone; the last clause that names a move. Questions, suppositions and
    moves that are turned down ("do not draw") name none.
    """
    text = _THOUGHTS.sub("\n", reply.lower())
    text = re.sub(r"['\u2019]", "", text)
    text = re.sub(r"[^a-z0-9.,:;!?\n]+", " ", text)
    text = text.replace("die zero", "die 0").replace("die one", "die 1")
    named = _DECLARED.findall(text)[-1:] or _named_in(text)
    actions = {MOVE_WORDS.index(re.sub(r"die ?", "die ", word)) for word in named}
    if len(actions) != 1:
        return None
    (action,) = actions
    return action if mask[action] else None


def _named_in(text: str) -> Sequence[str]:
    for ignored in (_QUESTIONS, _SUPPOSITIONS, _REJECTED):
        text = ignored.sub(" ", text)
    clauses = [clause.strip(" ,:") for clause in _CLAUSE_ENDS.split(text)]
    alone = [clause for clause in clauses if re.fullmatch(_MOVE, clause)]
    naming = [moves for clause in clauses if (moves := re.findall(_MOVE, clause))]
    return alone or (naming[-1] if naming else [])
