"""Tune a small language model on `prompt_dataset`, and judge it exactly before and after.

    python benchmarks/language_model.py --out runs/tuned-model

Only the last layer's MLP is tuned. Its inputs do not change as it learns, so the rest of the model
reads each prompt once, and two CPU cores are enough. It needs the extra `[hf]`.
"""

import argparse
import copy
import time

import numpy as np
import torch

from hotdog_agents import TabularGame, exploit, prompt_dataset
from hotdog_agents.policies.text.local import BATCH_SIZE, LocalModel
from hotdog_env import Action

RULES = "poker-hand"
STEPS = 3000
EXAMPLES_A_STEP = 128
LEARNING_RATE = 1e-3
RARE_WEIGHT = 1e-4  # added to each question's visits, since a best response seeks out the rare ones


@torch.no_grad()
def last_layers_inputs(local, questions):
    """(questions, hidden): the residual stream before the last MLP, at each one's last token."""
    seen = []
    norm = local.model.model.layers[-1].post_attention_layernorm
    hook = norm.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0]))
    order = sorted(range(len(questions)), key=questions.__getitem__)
    inputs = torch.empty(len(questions), local.model.config.hidden_size)
    for begin in range(0, len(order), BATCH_SIZE):
        batch = order[begin : begin + BATCH_SIZE]
        local.logits([questions[index] for index in batch])
        lengths = np.array([len(questions[index].tokens) for index in batch])
        inputs[batch] = seen[-1][np.arange(len(batch)), lengths - lengths.max() - 1].cpu()
        seen.clear()
    hook.remove()
    return inputs


def move_logits(model, mlp, inputs, choices):
    """(n, 2): what the model makes of those inputs, with this MLP as its last."""
    hidden = inputs + mlp(model.model.layers[-1].post_attention_layernorm(inputs))
    return model.model.norm(hidden) @ model.lm_head.weight[choices].T


def tuned_mlp(model, inputs, choices, labels, weights):
    """Cross-entropy on perfect play's probabilities, with questions drawn by their weights."""
    mlp = copy.deepcopy(model.model.layers[-1].mlp).requires_grad_(True)
    optimiser = torch.optim.Adam(mlp.parameters(), LEARNING_RATE, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=STEPS)
    for _ in range(STEPS):
        rows = torch.multinomial(weights, EXAMPLES_A_STEP, replacement=True)
        logits = move_logits(model, mlp, inputs[rows], choices)
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(logits, labels[rows]).backward()
        optimiser.step()
        schedule.step()
    return mlp


def exploitability(logits):
    """Exactly, of the policy with these (questions, 2) logits of stopping and drawing."""
    game = TabularGame(RULES)
    policy = game.tabulate("random")
    policy[game.masks[:, Action.STOP] == 1, :2] = logits.detach().double().softmax(1).numpy()
    return exploit(game.agent(policy)).exploitability


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--out", required=True, help="a folder for the tuned model")
    flags = parser.parse_args()
    torch.manual_seed(0)

    began = time.monotonic()
    rows = prompt_dataset(RULES)
    local = LocalModel(flags.model)
    questions = [local.question(row["prompt"], row["moves"]) for row in rows]
    inputs = last_layers_inputs(local, questions)
    model, choices = local.model.cpu().requires_grad_(False), questions[0].choices
    before = exploitability(move_logits(model, model.model.layers[-1].mlp, inputs, choices))
    print(f"before: {before:.4f} ({time.monotonic() - began:.0f} s so far)", flush=True)

    labels = torch.tensor([row["probabilities"] for row in rows])
    weights = (torch.tensor([row["visits"] for row in rows]) + RARE_WEIGHT).sqrt()
    for count in (len(rows) // 2, len(rows)):
        is_taught = torch.randperm(len(rows)) < count
        mlp = tuned_mlp(model, inputs, choices, labels, weights * is_taught)
        after = exploitability(move_logits(model, mlp, inputs, choices))
        seconds = time.monotonic() - began
        print(f"taught {count} of {len(rows)} questions: {after:.4f} ({seconds:.0f} s)", flush=True)

    model.model.layers[-1].mlp = mlp
    model.save_pretrained(flags.out)
    local.tokenizer.save_pretrained(flags.out)
    judged = exploit(f"hf:{flags.out}", RULES).exploitability
    print(f"hf:{flags.out}: {judged:.4f} ({time.monotonic() - began:.0f} s)")


if __name__ == "__main__":
    main()
