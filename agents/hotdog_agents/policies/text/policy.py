"""`TextPolicy`: any function from chat messages to a reply, as a fixed policy."""

import contextlib
import dataclasses
import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

import numpy as np

from hotdog_agents.policies.text.replies import Reply, ReplyFile
from hotdog_env.game.actions import NUM_ACTIONS, TAKE_DIE_0
from hotdog_env.game.rules import Rules, RulesLike
from hotdog_env.observation.layout import Layout
from hotdog_env.observation.reader import ObservationReader
from hotdog_env.render.describing import describe
from hotdog_env.render.prompts import MOVE_WORDS, default_move, moves_text, read_move, rules_text
from hotdog_env.rollout.policy import one_hot
from hotdog_env.support.arrays import Array
from hotdog_env.support.checks import whole_number
from hotdog_env.support.errors import AgentUnavailableError, HotDogError, OutOfCallsError, brief
from hotdog_env.support.files import StrPath
from hotdog_env.support.progress import Progress, silent

Messages = list[dict[str, str]]

MAX_SAMPLES = 1000
MAX_CONCURRENCY = 256
ASK_AGAIN = "That did not name exactly one legal move. Answer with the move alone."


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
    fixed policy, and a figure for it is the figure for these replies. A reply that names no one
    legal move is asked again once, and then counts as stopping, or else drawing, or taking die 0. A
    move that is forced, or a pick between dice that show the same, is not asked.

    Example:
        >>> agent = TextPolicy(lambda messages: "I think I will stop.", "poker-hand")
        >>> exploit(agent, "poker-hand").usage[0].questions
        60

    Args:
        ask: Takes a list of `{"role": ..., "content": ...}`, and returns the reply.
        rules: The game that it will play: a `Rules`, a preset's name, or a rules file.
        num_players: The number of seats.
        samples: How often to ask each question, from 1 to 1,000. Its probabilities are the shares.
        cache: A file to keep the replies in, and to take them from. It is made if it is missing.
        max_calls: The most calls to make. A job that is known to need more is refused before the
            first. By default there is no limit.
        concurrency: How many calls may be under way at once, in threads.
        instructions: The first message, in place of the rules in force.
        question: Makes the second message from an observation and its mask, in place of
            `describe`'s text with the legal moves.
        name: What results call it. Agents of different names can share a cache.

    Attributes:
        usage: Its questions, unreadable replies, calls and tokens so far.

    Raises:
        HotDogError: If an argument is out of range, or the cache cannot be used.
    """

    def __init__(
        self,
        ask: Callable[[Messages], str | Reply],
        rules: RulesLike = "standard",
        num_players: int = 2,
        *,
        samples: int = 1,
        cache: StrPath | None = None,
        max_calls: int | None = None,
        concurrency: int = 1,
        instructions: str | None = None,
        question: Callable[[Array, Array], str] | None = None,
        name: str = "text",
    ) -> None:
        if not callable(ask):
            raise HotDogError(f"ask must be a function from messages to a reply, not {brief(ask)}")
        layout = Layout(Rules.load(rules), num_players)
        self.name = name
        self.usage = Usage()
        self.max_calls = None if max_calls is None else whole_number("max_calls", max_calls, 0)
        self._ask = ask
        self._samples = whole_number("samples", samples, 1, MAX_SAMPLES)
        self._concurrency = whole_number("concurrency", concurrency, 1, MAX_CONCURRENCY)
        self._instructions = (
            rules_text(layout.rules, num_players) if instructions is None else instructions
        )
        self._question = question or self._describe
        self._reader = ObservationReader(layout, name)
        self._file = None if cache is None else ReplyFile(cache)
        self._replies: dict[str, Reply] = {}  # of questions that are not yet fully answered
        self._answers: dict[tuple[str, bytes], Array] = {}  # by the question and its mask
        self._expected = 0
        self._progress: Progress = silent

    def probabilities(self, observations: Array, masks: Array) -> Array:
        """(n, features), (n, 5) -> (n, 5): the share of its answers that make each move."""
        observations, masks = self._reader.check(observations, masks)
        probabilities = one_hot(np.array([default_move(mask) for mask in masks], np.int64))
        dice = self._reader.read(observations).dice
        same_dice = masks[:, TAKE_DIE_0] & (dice[:, 0] == dice[:, 1])
        rows = np.flatnonzero((masks.sum(axis=1) > 1) & (same_dice == 0))
        keys = [
            (self._question(observations[row], masks[row]), masks[row].tobytes()) for row in rows
        ]
        self._answer([key for key in dict.fromkeys(keys) if key not in self._answers])
        for row, key in zip(rows, keys, strict=True):
            probabilities[row] = self._answers[key]
        return probabilities

    @contextlib.contextmanager
    def expecting(self, questions: int, progress: Progress) -> Iterator[None]:
        """Say that the job in this `with` block asks up to so many questions in all."""
        self._expected, self._progress = questions, progress
        try:
            yield
        finally:
            self._expected, self._progress = 0, silent

    def _describe(self, observation: Array, mask: Array) -> str:
        layout = self._reader.layout
        return f"{describe(observation, layout.rules, layout.num_players)}\n{moves_text(mask)}"

    def _answer(self, questions: Sequence[tuple[str, bytes]]) -> None:
        """Enter the answers to these new questions."""
        asked = [(question, sample) for question in questions for sample in range(self._samples)]
        masks = [np.frombuffer(mask, np.int8) for (_, mask), _ in asked]
        chats = [
            ([_message("system", self._instructions), _message("user", text)], sample)
            for (text, _), sample in asked
        ]
        first_replies = self._replies_to(chats)
        answers = list(map(_chances_in, first_replies, masks))

        unread = [index for index, answer in enumerate(answers) if answer is None]
        for index in unread:
            again = f"{ASK_AGAIN} {moves_text(masks[index])}"
            chats[index][0].append(_message("assistant", first_replies[index].text or "..."))
            chats[index][0].append(_message("user", again))
        for index, reply in zip(unread, self._replies_to([chats[i] for i in unread]), strict=True):
            answers[index] = _chances_in(reply, masks[index])

        shares = np.zeros((len(asked), NUM_ACTIONS))
        for share, answer, mask in zip(shares, answers, masks, strict=True):
            share[:] = one_hot(np.array(default_move(mask))) if answer is None else answer
        means = shares.reshape(-1, self._samples, NUM_ACTIONS).mean(axis=1)
        self._answers.update(zip(questions, means, strict=True))
        self._replies.clear()
        self.usage.questions += len(questions)
        self.usage.answers += len(asked)
        self.usage.asked_again += len(unread)
        self.usage.unreadable += sum(answer is None for answer in answers)

    def _replies_to(self, chats: Sequence[tuple[Messages, int]]) -> list[Reply]:
        """The reply to each list of messages and number of a sample: as kept, or else by a call."""
        identity = getattr(self._ask, "identity", self.name)
        keys = [
            hashlib.sha256(json.dumps([identity, *chat]).encode()).hexdigest() for chat in chats
        ]
        if self._file and keys:
            self._replies |= self._file.read(keys)
        missing = {
            key: chat[0] for key, chat in zip(keys, chats, strict=True) if key not in self._replies
        }
        if missing:
            self._call_for(missing, known_now=len(keys) - len(missing))
        return [self._replies[key] for key in keys]

    def _call_for(self, missing: dict[str, Messages], known_now: int) -> None:
        calls_left = len(missing) if self.max_calls is None else self.max_calls - self.usage.calls
        needed = self._expected * self._samples - self.usage.answers - known_now
        if self.max_calls is not None and not self.usage.calls and needed > calls_left:
            raise AgentUnavailableError(
                f"this job needs up to {needed:,} calls of {self.name}, and one more for each "
                f"reply that cannot be read. The limit is {self.max_calls:,}: raise --max-calls "
                "(max_calls= in Python)"
            )

        pool = ThreadPoolExecutor(self._concurrency)
        calls = {
            pool.submit(self._call, key, missing[key]): key for key in list(missing)[:calls_left]
        }
        try:
            for done, call in enumerate(as_completed(calls), start=self.usage.answers + 1):
                call.result()
                self._progress(
                    f"Asking {self.name}", done, max(self._expected * self._samples, done)
                )
        finally:  # what is under way is paid for, so it is waited for and kept
            pool.shutdown(cancel_futures=True)
            for call, key in calls.items():
                self.usage.calls += not call.cancelled()
                if not call.cancelled() and not call.exception():
                    self._replies[key] = reply = call.result()
                    self.usage.prompt_tokens += reply.prompt_tokens
                    self.usage.completion_tokens += reply.completion_tokens
        if len(calls) < len(missing):
            raise OutOfCallsError(
                f"{self.name} has made all of its {self.max_calls:,} calls. With a higher "
                "--max-calls (max_calls= in Python), the job goes on from the replies that are kept"
            )

    def _call(self, key: str, messages: Messages) -> Reply:
        try:
            reply = self._ask([message.copy() for message in messages])
        except AgentUnavailableError:
            raise
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise AgentUnavailableError(f"the agent {self.name} raised {cause}") from error
        if not isinstance(reply, Reply):
            reply = Reply(reply if isinstance(reply, str) else "")
        if self._file:
            self._file.keep(key, reply)
        return reply


def _message(role: str, content: str) -> dict[str, str]:
    return {"role": role, "content": content}


def _chances_in(reply: Reply, mask: Array) -> Array | None:
    """(5,): all on the reply's move, or shared as the last token that named it might have been."""
    move = read_move(reply.text, mask)
    if move is None:
        return None
    chances = np.zeros(NUM_ACTIONS)
    naming = [others for token, others in reply.tokens if _move_begun_by(token, mask) == move]
    for token, chance in (naming[-1] if naming else {}).items():
        if (action := _move_begun_by(token, mask)) is not None:
            chances[action] += chance
    return chances / chances.sum() if chances.any() else one_hot(np.array(move))


def _move_begun_by(token: str, mask: Array) -> int | None:
    """The legal move that a token is, or begins. Of a die, the number counts."""
    text = token.strip(" \n*`\"'").lower()
    for action in np.flatnonzero(mask).tolist():
        word = MOVE_WORDS[action].removeprefix("die ")
        if word.startswith(text) and len(text) >= min(len(word), 2):
            return int(action)
    return None
