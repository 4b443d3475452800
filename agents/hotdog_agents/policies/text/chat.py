"""`chat:MODEL`: a language model behind a server that speaks the chat completions protocol."""

import functools
import math
import os
import re
import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from hotdog_agents.policies.text.policy import Prompt, TextPolicy
from hotdog_agents.policies.text.replies import CUT_OFF, Reply
from hotdog_agents.solver.storage import cache_folder
from hotdog_env.game.rules import RulesLike
from hotdog_env.render.prompts import without_system_role
from hotdog_env.support.errors import (
    AgentUnavailableError,
    HotDogError,
    real_number,
    require_extra,
    whole_number,
)
from hotdog_env.support.files import StrPath

CHAT_PREFIX = "chat:"
MAX_CALLS = 5000  # enough for `poker-hand` at two players, even if every question is asked again
CONCURRENCY = 8
TOP_LOGPROBS = 20  # the most that the protocol allows
CACHE_FILE = "replies.sqlite"
TIMEOUT_SECONDS = 120
RETRIES = 4  # by the client, of a request that fails on the way or on the server
BUSY_WAITS = 30  # after those, for a server that answers 429
BUSY_SECONDS = 20
SHORTEST_SECRET = 16  # characters; a shorter key may be a plain word, and is left in a reply
_FINISHED = (None, "", "stop", "eos", "eos_token", "end_turn")  # any other reason cut a reply off
_NO_SYSTEM_ROLE = re.compile(r"system|roles must alternate", re.IGNORECASE)
LONGEST_CAUSE = 300  # characters of a server's error


def chat_agent(
    model: str,
    rules: RulesLike = "standard",
    num_players: int = 2,
    *,
    logprobs: bool = False,
    max_calls: int | None = MAX_CALLS,
    cache: StrPath | None = None,
    resume: bool = False,
    concurrency: int = CONCURRENCY,
    temperature: float | None = None,
    max_tokens: int | None = None,
    timeout: float = TIMEOUT_SECONDS,
    **options: Any,
) -> TextPolicy:
    """The agent `chat:MODEL`, with options. It needs the extra `[llm]`.

    The server is at `OPENAI_BASE_URL`, and `OPENAI_API_KEY` is sent if it is set.

    Args:
        model: Its name on the server.
        rules: The game that it will play: a `Rules`, a preset's name, or a rules file.
        num_players: The number of seats.
        logprobs: Ask for log-probabilities, and take the move's probabilities from them.
        max_calls: The most calls to make, or None for no limit.
        cache: The file for its replies. By default, one in the cache folder.
        resume: Reuse the replies that are kept for this address and name. That is your word that
            the same model stands behind them.
        concurrency: How many requests may be under way at once.
        temperature: Of its sampling; by default, the server's.
        max_tokens: The most in a reply; by default, the server's. One that is cut off is
            unreadable.
        timeout: The seconds to wait for one reply.
        options: `samples`, `instructions` and `question`, as for `TextPolicy`.

    Raises:
        HotDogError: If no model or no server is named, or the extra is not installed.
    """
    if not model:
        raise HotDogError("the agent chat:MODEL needs the name of a model after the colon")
    if not os.environ.get("OPENAI_BASE_URL"):
        raise HotDogError(
            f"the agent {CHAT_PREFIX}{model} needs OPENAI_BASE_URL to be set to its server's "
            "address, such as http://127.0.0.1:8080/v1"
        )
    require_extra("llm", f"the agent {CHAT_PREFIX}{model}")

    request: dict[str, Any] = {"model": model}
    if logprobs:
        request |= {"logprobs": True, "top_logprobs": TOP_LOGPROBS}
    if temperature is not None:
        request["temperature"] = real_number("temperature", temperature, 0, 100)
    if max_tokens is not None:
        request["max_tokens"] = whole_number("max_tokens", max_tokens, 1)
    return TextPolicy(
        _Server(request, real_number("timeout", timeout, 1e-3, 1e6)),
        rules,
        num_players,
        cache=cache_folder() / CACHE_FILE if cache is None else cache,
        resume=bool(resume),
        max_calls=max_calls,
        concurrency=concurrency,
        name=CHAT_PREFIX + model,
        **options,
    )


class _Server:
    """A `TextPolicy`'s function. It holds no key, so that none is pickled."""

    def __init__(self, request: dict[str, Any], timeout: float) -> None:
        self._address = os.environ["OPENAI_BASE_URL"]
        self._request = request
        self._timeout = timeout
        self._has_system_role = True  # until the server says otherwise
        self._can_constrain = True  # likewise
        self.identity = [self._address, request]  # only its hash is stored

    def __call__(self, messages: Prompt) -> Reply:
        key = os.environ.get("OPENAI_API_KEY", "")
        try:
            reply = _reply_in(self._completion(messages, key), "logprobs" in self._request)
        except Exception as error:  # a server that is not what it claims can cause any kind
            cause = f"{type(error).__name__}: {error}"
            cause = cause.replace(key, "[key]") if key else cause
            raise AgentUnavailableError(
                f"the server at OPENAI_BASE_URL failed for {CHAT_PREFIX}{self._request['model']}: "
                f"{cause[:LONGEST_CAUSE]}. The replies so far are kept, for --resume"
            ) from None
        if len(key) >= SHORTEST_SECRET and key in reply.text:
            return reply._replace(text=reply.text.replace(key, "[key]"), tokens=())
        return reply

    def _completion(self, messages: Prompt, key: str) -> Any:
        """The server's answer, as JSON. What it refuses to do is left out, and asked without."""
        import openai

        client = _client(self._address, key, self._timeout)
        waits = 0
        while True:
            has_system_role = self._has_system_role
            body = self._request | {
                "messages": messages if has_system_role else without_system_role(messages)
            }
            if self._can_constrain and any(each["role"] == "assistant" for each in messages):
                body["response_format"] = _one_of(messages.moves)
            try:
                return client.post("/chat/completions", body=body, cast_to=object)
            except openai.RateLimitError as error:
                waits += 1
                if waits > BUSY_WAITS or error.code == "insufficient_quota":
                    raise
                time.sleep(BUSY_SECONDS)
            except openai.APIStatusError as error:
                if has_system_role and _NO_SYSTEM_ROLE.search(str(error)):
                    self._has_system_role = False
                elif "response_format" in body:
                    self._can_constrain = False
                else:
                    raise


@functools.cache
def _client(address: str, key: str, timeout: float) -> Any:
    import openai

    # It insists on some key.
    return openai.OpenAI(
        base_url=address, api_key=key or "none", timeout=timeout, max_retries=RETRIES
    )


def _one_of(moves: Sequence[str]) -> dict[str, Any]:
    """The `response_format` that holds a reply to one of these moves, as JSON."""
    move = {"type": "string", "enum": list(moves)}
    schema = {
        "type": "object",
        "properties": {"move": move},
        "required": ["move"],
        "additionalProperties": False,
    }
    return {
        "type": "json_schema",
        "json_schema": {"name": "move", "strict": True, "schema": schema},
    }


def _reply_in(completion: Any, needs_logprobs: bool) -> Reply:
    """A refusal is an empty reply. An error raises, even if it came with the status 200."""
    choice = (completion.get("choices") or [{}])[0]
    if completion.get("error") or choice.get("error") or "message" not in choice:
        raise ValueError(
            completion.get("error") or choice.get("error") or f"no reply in {completion}"
        )

    text = choice["message"].get("content") or ""
    if isinstance(text, list):
        text = "".join(part["text"] for part in text if part.get("type") == "text")
    if choice.get("finish_reason") not in _FINISHED:
        text = CUT_OFF + text

    tokens = []
    for place in ((choice.get("logprobs") or {}).get("content") or ()) if needs_logprobs else ():
        chances: dict[str, float] = defaultdict(float)  # different tokens may be spelt alike
        for other in place.get("top_logprobs") or ():
            chances[other["token"]] += math.exp(other["logprob"])
        tokens.append((place["token"], chances))
    if needs_logprobs and text and not any(chances for _, chances in tokens):
        raise ValueError(
            "it gives no log-probabilities: use --model-samples in place of --model-logprobs"
        )

    used = completion.get("usage") or {}
    return Reply(
        text, tuple(tokens), used.get("prompt_tokens") or 0, used.get("completion_tokens") or 0
    )
