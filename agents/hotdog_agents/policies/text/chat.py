"""`chat:MODEL`: a language model behind a server that speaks the chat completions protocol."""

import contextlib
import functools
import importlib.util
import math
import os
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

from hotdog_agents.policies.text.policy import Messages, TextPolicy
from hotdog_agents.policies.text.replies import Reply
from hotdog_agents.policies.trust import IMPORT_PATH
from hotdog_agents.solver.storage import cache_folder
from hotdog_env.game.rules import Rules, RulesLike
from hotdog_env.support.errors import AgentUnavailableError, HotDogError
from hotdog_env.support.extras import require_extra
from hotdog_env.support.files import StrPath

PREFIX = "chat:"
MAX_CALLS = 5000  # enough for `poker-hand` at two players, even if every question is asked again
CONCURRENCY = 8
TOP_LOGPROBS = 20  # the most that the protocol allows
CACHE_FILE = "replies.sqlite"
LONGEST_CAUSE = 300  # characters of a server's error

# For each `chat_options` block that is open: its options, and the agents that were loaded in it.
_blocks: list[tuple[dict[str, Any], dict[tuple[str, Rules, int], TextPolicy]]] = []


def chat_agent(
    model: str,
    rules: RulesLike = "standard",
    num_players: int = 2,
    *,
    logprobs: bool = False,
    max_calls: int | None = MAX_CALLS,
    cache: StrPath | None = None,
    concurrency: int = CONCURRENCY,
    **options: Any,
) -> TextPolicy:
    """The agent `chat:MODEL`, with options. It needs the extra `[llm]`.

    The server is at `OPENAI_BASE_URL`, and `OPENAI_API_KEY` is sent if it is set. Retries and
    time-outs are those of the `openai` client.

    Args:
        model: Its name on the server.
        rules: The game that it will play: a `Rules`, a preset's name, or a rules file.
        num_players: The number of seats.
        logprobs: Ask for log-probabilities, and take the move's probabilities from them. A reply
            that comes without them counts as it reads.
        max_calls: The most calls to make, or None for no limit.
        cache: The file for its replies. By default, one in the cache folder.
        concurrency: How many requests may be under way at once.
        options: `samples`, `instructions` and `question`, as for `TextPolicy`.

    Raises:
        HotDogError: If no model or no server is named, or the extra is not installed.
    """
    if not model:
        raise HotDogError("the agent chat:MODEL needs the name of a model after the colon")
    if not os.environ.get("OPENAI_BASE_URL"):
        raise HotDogError(
            f"the agent {PREFIX}{model} needs OPENAI_BASE_URL to be set to its server's address, "
            "such as http://127.0.0.1:8080/v1"
        )
    require_extra("llm", f"the agent {PREFIX}{model}")
    return TextPolicy(
        _Server(model, bool(logprobs)),
        rules,
        num_players,
        cache=cache_folder() / CACHE_FILE if cache is None else cache,
        max_calls=max_calls,
        concurrency=concurrency,
        name=PREFIX + model,
        **options,
    )


def is_chat_name(agent: object) -> bool:
    """Whether it is `chat:MODEL`, and not `package.module:name` for a user's own module `chat`."""
    if not isinstance(agent, str) or not agent.lower().startswith(PREFIX):
        return False
    import_path = IMPORT_PATH.fullmatch(agent)
    module = import_path and _found_module(import_path["module"])
    if not import_path or module is None or not os.path.isfile(module.origin or ""):
        return True
    if "OPENAI_BASE_URL" not in os.environ:
        return False
    # The module is read and not imported, since it may well be a script that talks to the server.
    name = import_path["attribute"].partition(".")[0]
    try:
        top_level = compile(Path(str(module.origin)).read_bytes(), str(module.origin), "exec")
    except SyntaxError:
        return True
    return name not in top_level.co_names


def _found_module(name: str) -> ModuleSpec | None:
    """Where `import_object` would find this module."""
    return importlib.util.find_spec(name) or PathFinder.find_spec(name, [os.getcwd()])


def load_chat(name: str, rules: Rules, num_players: int) -> TextPolicy:
    """`chat_agent` by its name. Within `chat_options`, one name and game give one agent."""
    options, loaded = _blocks[-1] if _blocks else ({}, {})
    key = name[len(PREFIX) :].strip(), rules, num_players
    if key not in loaded:
        loaded[key] = chat_agent(*key, **options)
    return loaded[key]


@contextlib.contextmanager
def chat_options(**options: Any) -> Iterator[dict[tuple[str, Rules, int], TextPolicy]]:
    """Give every `chat:MODEL` that is loaded in this `with` block these options, and yield them."""
    _blocks.append((options, {}))
    try:
        yield _blocks[-1][1]
    finally:
        _blocks.pop()


class _Server:
    """A `TextPolicy`'s function. It holds no key, so that none is pickled."""

    def __init__(self, model: str, logprobs: bool) -> None:
        self._address = os.environ["OPENAI_BASE_URL"]
        self._request: dict[str, Any] = {"model": model}
        if logprobs:
            self._request |= {"logprobs": True, "top_logprobs": TOP_LOGPROBS}
        self.identity = [self._address, self._request]  # only its hash is stored

    def __call__(self, messages: Messages) -> Reply:
        key = os.environ.get("OPENAI_API_KEY", "")

        def without_key(text: str) -> str:
            return text.replace(key, "[key]") if key else text

        try:
            completions = _client(self._address, key).chat.completions
            reply = _reply_in(completions.create(messages=messages, **self._request))
        except Exception as error:  # a server that is not what it claims can cause any kind
            cause = without_key(f"{type(error).__name__}: {error}")[:LONGEST_CAUSE]
            raise AgentUnavailableError(
                f"the server at OPENAI_BASE_URL failed for {PREFIX}{self._request['model']}: "
                f"{cause}. The replies so far are kept"
            ) from None
        return reply._replace(text=without_key(reply.text))


@functools.cache
def _client(address: str, key: str) -> Any:
    import openai

    return openai.OpenAI(base_url=address, api_key=key or "none")  # it insists on some key


def _reply_in(completion: Any) -> Reply:
    """A refusal, or a completion with no choice or no content, is an empty reply."""
    counted = completion.usage
    used = (counted.prompt_tokens or 0, counted.completion_tokens or 0) if counted else (0, 0)
    if not completion.choices:
        return Reply("", (), *used)
    choice = completion.choices[0]
    tokens = tuple(
        (each.token, {other.token: math.exp(other.logprob) for other in each.top_logprobs})
        for each in (choice.logprobs and choice.logprobs.content) or ()
    )
    return Reply(choice.message.content or "", tokens, *used)
