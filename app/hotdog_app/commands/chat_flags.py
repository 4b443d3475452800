"""The flags for `chat:MODEL`, in every command that loads agents."""

import argparse
import contextlib
from collections.abc import Iterator

from hotdog_agents.console.output import note
from hotdog_agents.console.parsing import count
from hotdog_agents.policies.text.chat import MAX_CALLS, chat_options
from hotdog_env.support.text import printable


def add_flags(parser: argparse.ArgumentParser) -> None:
    """Add them to one command."""
    group = parser.add_argument_group("for each agent chat:MODEL, at OPENAI_BASE_URL")
    group.add_argument(
        "--max-calls",
        type=count,
        default=MAX_CALLS,
        metavar="N",
        help=f"the most calls to make (default: {MAX_CALLS})",
    )
    group.add_argument(
        "--model-samples", type=count, default=1, metavar="N", help="ask each question N times"
    )
    group.add_argument(
        "--model-logprobs", action="store_true", help="take its probabilities from the server's"
    )
    group.add_argument(
        "--model-cache", metavar="FILE", help="keep its replies here, and not in the cache folder"
    )


@contextlib.contextmanager
def applied(flags: argparse.Namespace) -> Iterator[None]:
    """Apply them within a `with` block. However that ends, say what the calls came to."""
    if not hasattr(flags, "max_calls"):
        yield
        return
    with chat_options(
        max_calls=flags.max_calls,
        samples=flags.model_samples,
        logprobs=flags.model_logprobs,
        cache=flags.model_cache,
    ) as agents:
        try:
            yield
        finally:
            for agent in agents.values():
                if agent.usage.calls or agent.usage.answers:
                    note(printable(f"{agent.name}: {agent.usage}"))
