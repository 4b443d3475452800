"""`hf:MODEL`: a Hugging Face model that runs here, and is asked for its true probabilities.

Its reply is begun for it with the mark of an answer. Where the legal moves' tokens first differ,
their probabilities are read off and shared among them. So nothing is sampled, and nothing is
unreadable. This module imports torch and transformers.
"""

import copy
import functools
import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from jinja2 import TemplateError
from torch import Tensor
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

from hotdog_agents.policies.text.policy import Prompt
from hotdog_env import HotDogError
from hotdog_env.render.prompts import ANSWER_MARK, Messages, without_system_role

BATCH_SIZE = 32


class Question(NamedTuple):
    """A prompt as the model reads it."""

    tokens: list[int]  # with as much of the answer as all the legal moves have in common
    choices: list[int]  # the token that follows for each legal move


class LocalModel:
    """A batched function for `TextPolicy`. It computes on a GPU if torch has one.

    `name` is the model's on the Hub, or its folder. It needs a chat template, and no code of its
    own is run.
    """

    def __init__(self, name: str) -> None:
        try:
            self.tokenizer: Any = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            self.model: Any = AutoModelForCausalLM.from_pretrained(
                name, dtype=torch.float32, trust_remote_code=False
            )
        except Exception as error:
            cause = str(error).strip().partition("\n")[0]
            raise HotDogError(f"cannot load the model {name}: {cause}") from error
        if not self.tokenizer.chat_template:
            raise HotDogError(f"the model {name} has no chat template, so it cannot be prompted")
        self.model.to("cuda" if torch.cuda.is_available() else "cpu").eval()
        self._instructions: tuple[list[int], Any] = ([], None)  # tokens, and their keys and values

    def __call__(self, prompts: Sequence[Prompt]) -> list[dict[str, float]]:
        """Each prompt's probabilities, by legal move."""
        questions = [self.question(each, each.moves) for each in prompts]
        # Neighbours in this order share the longest beginnings.
        order = sorted(range(len(prompts)), key=questions.__getitem__)
        answers: dict[int, dict[str, float]] = {}
        with torch.no_grad():
            for begin in range(0, len(order), BATCH_SIZE):
                batch = order[begin : begin + BATCH_SIZE]
                for index, logits in zip(
                    batch, self.logits([questions[each] for each in batch]), strict=True
                ):
                    answers[index] = dict(
                        zip(prompts[index].moves, logits.double().softmax(0).tolist(), strict=True)
                    )
        return [answers[index] for index in range(len(prompts))]

    def question(self, messages: Messages, moves: Sequence[str]) -> Question:
        """Tokenise a prompt with these legal moves."""
        as_text = functools.partial(
            self.tokenizer.apply_chat_template,
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=False,
        )
        try:
            text = as_text(list(messages))
        except TemplateError:
            text = as_text(without_system_role(messages))
        answered = self.tokenizer(
            [f"{text}{ANSWER_MARK} {move}" for move in moves], add_special_tokens=False
        )["input_ids"]
        common = _common_start(answered)
        choices = [tokens[len(common)] for tokens in answered]
        if len(set(choices)) < len(moves):
            raise HotDogError(f"the model's tokens for {', '.join(moves)} begin alike")
        return Question(common, choices)

    def logits(self, questions: Sequence[Question]) -> list[Tensor]:
        """Each question's (legal moves,) logits. Their common beginning is computed once."""
        shared = _common_start([each.tokens[:-1] for each in questions])
        cache = self._cache_of(shared)
        cache.batch_repeat_interleave(len(questions))

        rests = [torch.tensor(each.tokens[len(shared) :]) for each in questions]
        # Padding comes last, where no token that is read can attend to it.
        padded = torch.nn.utils.rnn.pad_sequence(rests, batch_first=True).to(self.model.device)
        ends = sorted({len(rest) - 1 for rest in rests})
        logits = self.model(padded, cache=cache, logits_to_keep=padded.new_tensor(ends)).logits
        return [
            logits[row, ends.index(len(rest) - 1), question.choices]
            for row, (rest, question) in enumerate(zip(rests, questions, strict=True))
        ]

    def _cache_of(self, tokens: list[int]) -> Any:
        """The keys and values of these tokens. Those of the instructions outlast the batch."""
        known, cache = self._instructions
        reused = 0 if self.model.training else len(_common_start([known, tokens]))
        cache = copy.deepcopy(cache) if reused else DynamicCache()
        if 0 < reused < len(known):
            cache.crop(reused - len(known))
        if reused < len(tokens):
            rest = torch.tensor([tokens[reused:]], device=self.model.device)
            self.model(rest, cache=cache, logits_to_keep=1)
        self._instructions = ([], None) if self.model.training else (tokens, copy.deepcopy(cache))
        return cache


def _common_start(sequences: Sequence[list[int]]) -> list[int]:
    columns = itertools.takewhile(
        lambda column: len(set(column)) == 1, zip(*sequences, strict=False)
    )
    return [column[0] for column in columns]
