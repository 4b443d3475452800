"""`hf:MODEL` and the TRL examples, on a real tokenizer and a tiny network with random weights."""

import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from hotdog_agents import exploit, load_agent
from hotdog_env import HotDogError, Rules
from hotdog_env.render.prompts import legal_words, prompt, question_text, rules_text
from support import positions, run_script

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SMALL = Rules(coins=[1, 2], refill=False, hidden=True, kennel=1, bones=[], dice=[[1], [1]])


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "head_dim": 8}
    heads = {"num_attention_heads": 2, "num_key_value_heads": 1, "initializer_range": 0.3}
    torch.manual_seed(0)
    config = AutoConfig.from_pretrained(MODEL, **sizes, **heads)
    AutoModelForCausalLM.from_config(config, dtype=torch.float32).save_pretrained(folder)
    AutoTokenizer.from_pretrained(MODEL).save_pretrained(folder)
    return folder


def test_batches_give_the_probabilities_that_the_model_has_for_each_whole_prompt(tiny):
    rules = Rules.load("poker-hand")
    observations, masks = positions(rules, tables=6, steps=3)
    found = load_agent(f"hf:{tiny}", rules).probabilities(observations, masks)
    tokenizer = AutoTokenizer.from_pretrained(tiny)
    model = AutoModelForCausalLM.from_pretrained(tiny)
    rows = np.flatnonzero(masks[:, :2].all(axis=1))
    for row in rows:
        messages = prompt(
            rules_text(rules, 2), question_text(observations[row], masks[row], rules, 2)
        )
        text = tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)
        with torch.no_grad():
            logits = model(**tokenizer(text + "Final answer:", return_tensors="pt")).logits[0, -1]
        tokens = [tokenizer(f" {move}")["input_ids"][0] for move in legal_words(masks[row])]
        np.testing.assert_allclose(found[row, :2], logits[tokens].softmax(0), atol=1e-4)
    assert np.ptp(found[rows, 0]) > 0.01


def test_a_missing_model_is_named(tmp_path):
    with pytest.raises(HotDogError, match="cannot load the model"):
        load_agent(f"hf:{tmp_path}", SMALL)


@pytest.mark.parametrize("example", ["trl_sft", "trl_grpo"])
def test_an_example_writes_a_model_that_can_be_judged(tiny, tmp_path, example):
    flags = ["--model", tiny, "--steps", "3", "--out", "tuned"]
    out = run_script(f"examples/libraries/{example}.py", flags, tmp_path)
    before, after = (exploit(f"hf:{folder}", SMALL) for folder in (tiny, tmp_path / "tuned"))
    assert ("hf:tuned" in out, after.exact, after.usage[0].unreadable) == (True, True, 0)
    if example == "trl_sft":  # a random network never declares a move, so GRPO has no signal
        assert after.exploitability != before.exploitability
