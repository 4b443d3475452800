"""The game for a player who reads and writes: the one form of a prompt, and reading a reply.

The prompt asks for one marked answer. The reader takes what a reply declares, and never infers a
move from its reasoning.
"""

import re

import numpy as np
from numpy.typing import ArrayLike

from hotdog_env.engine.rules import enough_to_refill
from hotdog_env.engine.state import pack_game
from hotdog_env.game.actions import DRAW, NUM_ACTIONS, STOP, TAKE_DIE_0, Action
from hotdog_env.game.rules import Rules, full_bag
from hotdog_env.render.describing import describe
from hotdog_env.render.text import coin_word
from hotdog_env.support.common import Array
from hotdog_env.support.errors import HotDogError, brief

MOVE_WORDS = ("stop", "draw", "refill", "die 0", "die 1")  # by action, and as prompts list them
ANSWER_MARK = "Final answer:"

Messages = list[dict[str, str]]  # each has a "role" and a "content"

_THINKING = r"(?:think|thinking|thought|reasoning)"
_THINKING_ENDS = re.compile(rf"</{_THINKING}>|\[/{_THINKING}\]|<\|channel\|>final<\|message\|>")
_THINKING_BEGINS = re.compile(rf"<{_THINKING}>|\[{_THINKING}\]|<\|channel\|>analysis")
# The usual ways to declare an answer. In each, the one group is what is declared.
_DECLARATIONS = (
    re.compile(r"final (?:answer|move|decision)[*_ ]*(?:is\b[*_ ]*:?|[:=-])[*_\s]*([^.!\n]*)"),
    re.compile(r"\\boxed\{((?:[^{}]|\{[^{}]*\})*)\}"),
    re.compile(r"<(?:answer|move|action)>([^<]*)</"),
    re.compile(r"""["'](?:answer|final_answer|move|action)["']\s*:\s*["']([^"']*)["']"""),
    re.compile(
        r"(?:^|[.!:] *|\b(?:i|will|choose|is) )"
        r"\[(stop|draw|refill|die[ _]?[01])\](?! *(?:\?|or\b|,? *\[))",
        re.M,
    ),
)
_SENTENCE_ENDS = re.compile(r"[.!\n]|(?<=\?)|,(?= (?:so|therefore) i\b)")

_MARKUP = re.compile(r"\\[a-z]+|</?\w+>|['\u2019]|[^a-z0-9?'\u2019]")
# A whole sentence that states a move and nothing else, once its markup is gone.
_STATEMENT = re.compile(
    r"(?:(?:so|therefore|thus|ok|okay) )?"
    r"(?:(?:i|ill|i will|i shall|i am going to|lets)(?: choose| decide)?(?: to)? "
    r"|(?:my |the )?(?:answer|move|action|choice|decision)(?: is)?(?: to)? )?"
    r"(?:take |pick )?(?P<move>stop|draw|refill|die ?[01])(?: now| here| again| another coin)?"
)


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
    lines.append(f'End your reply with one legal move, in the form "{ANSWER_MARK} MOVE".')
    return "\n".join(lines)


def question_text(observation: Array, mask: Array, rules: Rules, num_players: int) -> str:
    """One decision: all that the seat knows, and its legal moves, if it has any."""
    position = describe(observation, rules, num_players)
    return f"{position}\n{moves_text(mask)}" if mask.any() else position


def prompt(instructions: str, question: str) -> Messages:
    """The messages of one decision."""
    return [{"role": "system", "content": instructions}, {"role": "user", "content": question}]


def without_system_role(messages: Messages) -> Messages:
    """The same messages for a model that has no such role: the instructions begin the user's."""
    system, user, *rest = messages
    return [{"role": "user", "content": f"{system['content']}\n\n{user['content']}"}, *rest]


def legal_words(mask: Array) -> list[str]:
    """The legal moves of a (5,) mask, always in the order of `MOVE_WORDS`."""
    return [MOVE_WORDS[action] for action in np.flatnonzero(mask)]


def moves_text(mask: Array) -> str:
    """The legal moves of a (5,) mask, as a sentence."""
    return f"Legal moves: {', '.join(legal_words(mask))}."


def default_move(mask: Array) -> int:
    """What an unreadable reply counts as: stop; or draw if that is illegal; or die 0."""
    return next((action for action in (STOP, DRAW, TAKE_DIE_0) if mask[action]), STOP)


def read_move(reply: str, mask: ArrayLike) -> Action | None:
    """Read a language model's reply, as every text agent and text environment here does.

    Whatever stands in or before a block of thinking is passed over. The rest must declare a move:
    as a final answer, in a LaTeX box, an answer tag or square brackets, or in JSON. Or else it must
    close with a sentence that is a plain statement of it, such as "I will stop."

    Example:
        >>> read_move("Another draw is too risky. Final answer: stop", [1, 1, 0, 0, 0])
        <Action.STOP: 0>

    Args:
        reply: The model's text.
        mask: The five flags of the legal actions.

    Returns:
        The move. None if the reply declares none, an illegal one, or two at once.

    Raises:
        HotDogError: If `reply` is no text, or `mask` is no five flags.
    """
    flags = np.asarray(mask)
    if not isinstance(reply, str) or flags.shape != (NUM_ACTIONS,):
        raise HotDogError(
            f"read_move takes a text and five flags, not {brief(reply)} and {brief(mask)}"
        )
    text = _THINKING_ENDS.split(reply.lower())[-1]
    if _THINKING_BEGINS.search(text):
        return None  # it was cut off while it thought

    sentences = [each for each in _SENTENCE_ENDS.split(text) if _plain(each)]
    closing = [_stated_move(each) for each in sentences[-2:]]
    moves = _declared_moves(text)
    if closing and closing[-1] is not None:
        # It may not contradict a declaration, nor be the end of a list of the moves.
        moves |= {move for move in closing[-1 if moves else 0 :] if move is not None}
    move = moves.pop() if len(moves) == 1 else None
    return move if move is not None and flags[move] else None


def _declared_moves(text: str) -> set[Action | None]:
    """What is declared on the last line that declares anything. None stands for no move."""
    found = [match for pattern in _DECLARATIONS for match in pattern.finditer(text)]
    last_line = text.rfind("\n", 0, max((match.start(1) for match in found), default=0))
    return {_stated_move(match[1]) for match in found if match.start(1) > last_line}


def _stated_move(sentence: str) -> Action | None:
    statement = _STATEMENT.fullmatch(_plain(sentence))
    return statement and Action(MOVE_WORDS.index(re.sub("die ?", "die ", statement["move"])))


def _plain(text: str) -> str:
    """Its words alone, and any question mark."""
    return " ".join(_MARKUP.sub(lambda mark: "" if mark[0] in "'\u2019" else " ", text).split())
