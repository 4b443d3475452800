"""`TextPolicy`: any function from chat messages to a reply, as a fixed policy."""

import contextlib
import copy
import dataclasses
import functools
import hashlib
import itertools
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from multiprocessing.pool import ThreadPool
from typing import Any, NamedTuple

import numpy as np

from hotdog_agents.policies.text.replies import Reply, ReplyFile, chances_in, reply_of
from hotdog_env.game.actions import NUM_ACTIONS, TAKE_DIE_0
from hotdog_env.game.rules import Rules, RulesLike
from hotdog_env.observation.layout import Layout
from hotdog_env.observation.reader import ObservationReader
from hotdog_env.render.prompts import (
    ANSWER_MARK,
    Messages,
    default_move,
    legal_words,
    moves_text,
    prompt,
    question_text,
    rules_text,
)
from hotdog_env.rollout.policy import one_hot
from hotdog_env.support.common import Array, Progress, silent
from hotdog_env.support.errors import (
    AgentUnavailableError,
    HotDogError,
    OutOfCallsError,
    brief,
    switch,
    whole_number,
)
from hotdog_env.support.files import StrPath

MAX_SAMPLES = 1000
MAX_CONCURRENCY = 256
MAX_UNREADABLE_SHARE = 0.02  # with more, a figure would be partly that of the default move
QUOTED_REPLIES = 3  # in the error that says so
LONGEST_QUOTE = 200  # characters
BATCH_SIZE = 256  # questions in one call of a batched function
ASK_AGAIN = f'That declared no legal move. Answer with nothing but "{ANSWER_MARK} MOVE".'


class _Chat(NamedTuple):
    """One call that is to be made."""

    messages: Messages
    mask: Array  # (5,) the legal moves
    sample: int


class Prompt(list[dict[str, str]]):
    """The messages that a function is asked with. `moves` lists the legal moves, in words."""

    def __init__(self, messages: Iterable[dict[str, str]] = (), moves: Sequence[str] = ()) -> None:
        super().__init__(messages)
        self.moves = moves


@dataclasses.dataclass
class Usage:
    """What a `TextPolicy` has been asked since it was made, and what that has cost.

    Attributes:
        questions: The different positions that it has answered.
        answers: The questions, times the samples of each.
        asked_again: The answers whose first reply could not be read.
        unreadable: Those whose second could not either, and that count as the default move.
        calls: Of its function. Replies from a cache on disk take none.
        prompt_tokens: Of those calls, if a server counted them.
        completion_tokens: Likewise.
    """

    questions: int = 0
    answers: int = 0
    asked_again: int = 0
    unreadable: int = 0
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0

    @property
    def unreadable_share(self) -> float:
        """The share of the answers that count as the default move."""
        return self.unreadable / max(self.answers, 1)

    def to_dict(self) -> dict[str, float]:
        """The attributes, and `unreadable_share`."""
        return {**vars(self), "unreadable_share": self.unreadable_share}

    def __str__(self) -> str:
        return (
            f"{self.answers:,} answers to {self.questions:,} questions; {self.asked_again:,} asked "
            f"again, and {self.unreadable_share:.1%} unreadable, taken as the default move; "
            f"{self.calls:,} calls, with {self.prompt_tokens:,} tokens in and "
            f"{self.completion_tokens:,} out"
        )


class TextPolicy:
    """An agent that is asked in words, such as a language model.

    Each position is asked about once, or `samples` times, and the answers are kept. So it is a
    fixed policy, and a figure for it is the figure for these replies. A reply that `read_move`
    cannot read is asked again once, and then counts as stopping, or else drawing, or taking die 0.
    If more than 2% end so, `exploit` and `bench` give no figure. A move that is forced, or a pick
    between dice that show the same, is not asked.

    Example:
        >>> agent = TextPolicy(lambda messages: "I will stop.", "poker-hand")
        >>> exploit(agent, "poker-hand").usage[0].questions
        60

    Args:
        ask: Takes a list of `{"role": ..., "content": ...}`, and returns the reply. Or it
            returns probabilities by move, such as `{"draw": 0.3, "stop": 0.7}`.
        rules: The game that it will play: a `Rules`, a preset's name, or a rules file.
        num_players: The number of seats.
        samples: How often to ask each question, from 1 to 1,000. Its probabilities are the shares.
        batched: `ask` takes a list of such lists of messages, and returns a list.
        cache: A file to keep the replies in. It is made if it is missing.
        resume: Whether to reuse the replies that the cache has under this `name`. By default that
            is done if a name is given, which is your word that it is the same model.
        max_calls: The most calls to make. A job that is known to need more is refused before the
            first. By default there is no limit.
        concurrency: How many calls may be under way at once, in threads.
        instructions: The first message, in place of the rules in force.
        question: Makes the second message from an observation and its mask, in place of
            `describe`'s text with the legal moves.
        name: What results call it, and what its replies are kept under.

    Attributes:
        usage: Its questions, unreadable replies, calls and tokens so far.

    Raises:
        HotDogError: If an argument is out of range, or the cache cannot be used.
    """

    def __init__(
        self,
        ask: Callable[[Any], Any],
        rules: RulesLike = "standard",
        num_players: int = 2,
        *,
        samples: int = 1,
        batched: bool = False,
        cache: StrPath | None = None,
        resume: bool | None = None,
        max_calls: int | None = None,
        concurrency: int = 1,
        instructions: str | None = None,
        question: Callable[[Array, Array], str] | None = None,
        name: str | None = None,
    ) -> None:
        if not callable(ask):
            raise HotDogError(f"ask must be a function from messages to a reply, not {brief(ask)}")
        self.layout = Layout(Rules.load(rules), num_players)
        self.name = "text" if name is None else name
        self.usage = Usage()
        self.max_calls = None if max_calls is None else whole_number("max_calls", max_calls, 0)
        self._ask = ask
        self._batched = switch("batched", batched)
        self._samples = whole_number("samples", samples, 1, MAX_SAMPLES)
        self._concurrency = whole_number("concurrency", concurrency, 1, MAX_CONCURRENCY)
        self._instructions = (
            rules_text(self.layout.rules, num_players) if instructions is None else instructions
        )
        self._question = question or functools.partial(
            question_text, rules=self.layout.rules, num_players=num_players
        )
        self._reader = ObservationReader(self.layout, self.name)
        self._file = None if cache is None else ReplyFile(cache)
        self._same_model = name is not None if resume is None else switch("resume", resume)
        self._unreadable: list[str] = []  # the first few such replies
        self._replies: dict[str, Reply] = {}  # of questions that are not yet fully answered
        self._answers: dict[tuple[str, bytes], Array] = {}  # by the question and its mask
        self._defaulted: set[tuple[str, bytes]] = set()  # those with no readable reply
        self._expected = 0
        self._progress: Progress = silent

    def probabilities(self, observations: Array, masks: Array) -> Array:
        """(n, features), (n, 5) -> (n, 5): the share of its answers that make each move."""
        observations, masks = self._reader.check(observations, masks)
        probabilities = one_hot(np.array([default_move(mask) for mask in masks], np.int64))
        rows = rows_with_a_choice(self._reader, observations, masks)
        keys = [
            (self._question(observations[row], masks[row]), masks[row].tobytes()) for row in rows
        ]
        self._answer([key for key in dict.fromkeys(keys) if key not in self._answers])
        for row, key in zip(rows, keys, strict=True):
            probabilities[row] = self._answers[key]
        return probabilities

    def was_unreadable(self, observation: Array, mask: Array) -> bool:
        """Whether its answer to one decision is the default move, for want of a readable reply."""
        return (self._question(observation, mask), mask.tobytes()) in self._defaulted

    def checked_usage(self) -> Usage:
        """A copy of `usage`. Raises `HotDogError` if too many replies were unreadable."""
        usage = self.usage
        if usage.unreadable_share > MAX_UNREADABLE_SHARE:
            quotes = "; ".join(repr(text[:LONGEST_QUOTE]) for text in self._unreadable)
            raise AgentUnavailableError(
                f"{usage.unreadable:,} of the {usage.answers:,} answers of {self.name} were "
                f"unreadable when asked again, and the limit is {MAX_UNREADABLE_SHARE:.0%}. A "
                f"figure would be that of the default move. Some of them: {quotes}"
            )
        return copy.copy(usage)

    @contextlib.contextmanager
    def expecting(self, questions: int, progress: Progress) -> Iterator[None]:
        """Say that the job in this `with` block asks up to so many questions in all."""
        self._expected, self._progress = questions, progress
        try:
            yield
        finally:
            self._expected, self._progress = 0, silent

    def _answer(self, questions: Sequence[tuple[str, bytes]]) -> None:
        """Enter the answers to these new questions."""
        chats = [
            _Chat(prompt(self._instructions, text), np.frombuffer(mask, np.int8), sample)
            for text, mask in questions
            for sample in range(self._samples)
        ]
        replies = self._replies_to(chats)
        answers = [chances_in(reply, chat.mask) for reply, chat in zip(replies, chats, strict=True)]

        unread = [index for index, answer in enumerate(answers) if answer is None]
        for index in unread:
            again = f"{ASK_AGAIN} {moves_text(chats[index].mask)}"
            chats[index].messages.append(
                {"role": "assistant", "content": replies[index].text or "..."}
            )
            chats[index].messages.append({"role": "user", "content": again})
        for index, reply in zip(unread, self._replies_to([chats[i] for i in unread]), strict=True):
            answers[index] = chances_in(reply, chats[index].mask)
            if answers[index] is None and len(self._unreadable) < QUOTED_REPLIES:
                self._unreadable.append(reply.text)

        shares = np.zeros((len(chats), NUM_ACTIONS))
        for share, answer, chat in zip(shares, answers, chats, strict=True):
            share[:] = one_hot(np.array(default_move(chat.mask))) if answer is None else answer
        means = shares.reshape(-1, self._samples, NUM_ACTIONS).mean(axis=1)
        self._answers.update(zip(questions, means, strict=True))
        is_read = np.reshape([answer is not None for answer in answers], (-1, self._samples))
        self._defaulted.update(itertools.compress(questions, (not any(each) for each in is_read)))
        self._replies.clear()
        self.usage.questions += len(questions)
        self.usage.answers += len(chats)
        self.usage.asked_again += len(unread)
        self.usage.unreadable += sum(answer is None for answer in answers)
        if self.usage.unreadable > MAX_UNREADABLE_SHARE * self._expected * self._samples > 0:
            self.checked_usage()  # the job cannot give a figure, so no more is paid for it

    @functools.cached_property
    def _model(self) -> list[Any]:
        """Who is asked, as the keys of its replies have it. The first series has no number."""
        model = getattr(self._ask, "identity", self.name)
        series = self._file.series(model, self._same_model) if self._file else 0
        return [model, series] if series else [model]

    def _replies_to(self, chats: Sequence[_Chat]) -> list[Reply]:
        """The reply to each chat: as kept, or else by a call."""
        asked = (json.dumps([*self._model, chat.messages, chat.sample]) for chat in chats)
        keys = [hashlib.sha256(each.encode()).hexdigest() for each in asked]
        if self._file and keys:
            self._replies |= self._file.read(keys)
        missing = [
            (key, chat) for key, chat in zip(keys, chats, strict=True) if key not in self._replies
        ]
        if missing:
            self._call_for(missing, known_now=len(keys) - len(missing))
        return [self._replies[key] for key in keys]

    def _call_for(self, missing: list[tuple[str, _Chat]], known_now: int) -> None:
        calls_left = len(missing) if self.max_calls is None else self.max_calls - self.usage.calls
        expected = self._expected * self._samples
        needed = expected - self.usage.answers - known_now
        if self.max_calls is not None and not self.usage.calls and needed > calls_left:
            raise AgentUnavailableError(
                f"this job needs up to {needed:,} calls of {self.name}, and one more for each "
                f"reply that cannot be read. The limit is {self.max_calls:,}: raise --max-calls "
                "(max_calls= in Python)"
            )

        allowed = missing[:calls_left]
        size = BATCH_SIZE if self._batched else 1
        batches = [allowed[begin : begin + size] for begin in range(0, len(allowed), size)]
        done = self.usage.answers
        with contextlib.ExitStack() as stack:
            call_each: Any = map
            if self._concurrency > 1:  # these threads are not waited for, should a server stall
                call_each = stack.enter_context(ThreadPool(self._concurrency)).imap_unordered
            for replies in call_each(self._call, batches):
                self._replies |= replies
                done += len(replies)
                self.usage.calls += len(replies)
                self.usage.prompt_tokens += sum(each.prompt_tokens for each in replies.values())
                self.usage.completion_tokens += sum(
                    each.completion_tokens for each in replies.values()
                )
                self._progress(f"Asking {self.name}", done, max(expected, done))
        if len(allowed) < len(missing):
            raise OutOfCallsError(
                f"{self.name} has made all of its {self.max_calls:,} calls. With a higher "
                "--max-calls and --resume (max_calls= and resume=True in Python), the job goes on "
                "from the replies that are kept"
            )

    def _call(self, batch: list[tuple[str, _Chat]]) -> dict[str, Reply]:
        """Ask the function, and keep its replies at once."""
        asked = [Prompt(map(dict, chat.messages), legal_words(chat.mask)) for _, chat in batch]
        try:
            answers = self._ask(asked) if self._batched else [self._ask(asked[0])]
            replies = {
                key: reply_of(answer, chat.mask)
                for (key, chat), answer in zip(batch, answers, strict=True)
            }
        except AgentUnavailableError:
            raise
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise AgentUnavailableError(f"the agent {self.name} raised {cause}") from error
        for key, reply in replies.items() if self._file else ():
            self._file.keep(key, reply)  # type: ignore[union-attr]
        return replies


def rows_with_a_choice(reader: ObservationReader, observations: Array, masks: Array) -> Array:
    """Which of n decisions are neither forced, nor a pick between dice that show the same."""
    dice = reader.read(observations)["dice"]
    same_dice = (masks[:, TAKE_DIE_0] != 0) & (dice[:, 0] == dice[:, 1])
    return np.flatnonzero((masks.sum(axis=1) > 1) & ~same_dice)
