"""Short names for agents, which keep the part that tells them apart.

Paths of runs mostly start alike and end alike. Beside each other, these two

    experiments/december/ppo-self-play/seed-1/agent.safetensors
    experiments/december/nfsp-self-play/seed-1/agent.safetensors

become `...ppo-self-play/...` and `...nfsp-self-play...`. A name with no like keeps its end.
"""

import functools
import itertools
import re
from collections.abc import Sequence

from hotdog_env.support.text import printable

ELLIPSIS = "..."
LONGEST_NAME = 20  # so that a board fits in 80 columns, and a seat on a phone

_UNTELLING_END = re.compile(r"([/\\]agent)?\.safetensors$|[/\\]+$")
_WORD_OR_SEPARATOR = re.compile(r"[^\W_]+|.", re.DOTALL)


def seat_names(names: Sequence[str], others: Sequence[str] = ()) -> list[str]:
    """What people see the seats called: on the page, in the terminal and in a GIF.

    The names are short and printable. One that is shared or blank gets its dog's number, from 1.
    `others` are more that they must be told from, such as those in a record's other games.
    """
    short = short_names([*map(printable, names)], [*map(printable, others)])
    return [
        name if name.strip() and short.count(name) == 1 else f"{name} #{number}".strip()
        for number, name in enumerate(short, 1)
    ]


def short_names(names: Sequence[str], others: Sequence[str] = ()) -> list[str]:
    """Shorten the names that are too long, and keep them apart from each other and `others`."""
    everyone = frozenset(map(_trimmed, [*names, *others]))
    return [_shortened(_trimmed(name), everyone) for name in names]


def _trimmed(name: str) -> str:
    return _UNTELLING_END.sub("", name) if len(name) > LONGEST_NAME else name


@functools.lru_cache(maxsize=256)  # a record's list has the same few names on every line
def _shortened(name: str, names: frozenset[str]) -> str:
    if len(name) <= LONGEST_NAME:
        return name
    start, end = _telling_span(name, names)
    tail = LONGEST_NAME - len(ELLIPSIS)
    if start >= len(name) - tail:
        return ELLIPSIS + name[-tail:]
    before = ELLIPSIS if start > 0 else ""
    room = LONGEST_NAME - len(before) - len(ELLIPSIS)
    if end - start <= room:
        return before + name[start : start + room] + ELLIPSIS
    # Even the telling part is too long, so keep both its ends.
    head = tail // 2
    return name[start : start + head] + ELLIPSIS + name[end - (tail - head) : end]


def _telling_span(name: str, names: frozenset[str]) -> tuple[int, int]:
    """Where the name differs from those that start or end with the same word as it does."""
    words = _WORD_OR_SEPARATOR.findall(name)
    others = [_WORD_OR_SEPARATOR.findall(other) for other in names if other and other != name]
    alike = [other for other in others if other[0] == words[0] or other[-1] == words[-1]]
    if not alike:
        return len(name), len(name)
    kin = [words, *alike]
    return _shared_length(kin), len(name) - _shared_length([each[::-1] for each in kin])


def _shared_length(word_lists: Sequence[Sequence[str]]) -> int:
    """The number of characters in the words that all these lists start with."""
    columns = zip(*word_lists, strict=False)
    return sum(
        len(words[0]) for words in itertools.takewhile(lambda each: len(set(each)) == 1, columns)
    )
