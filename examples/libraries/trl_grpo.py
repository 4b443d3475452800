"""GRPO on a language model with TRL. A reply earns its move's exact value. It needs `[hf]`."""

import argparse

from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from hotdog_agents import prompt_dataset
from hotdog_env import read_move

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
parser.add_argument("--steps", type=int, default=1000)
parser.add_argument("--out", default="runs/grpo")
args = parser.parse_args()

WORDS = ("stop", "draw", "refill", "die 0", "die 1")  # by action


def chance_to_win(completions, moves, values, **_):
    """Against a perfect rival. An unreadable reply earns nothing."""
    rewards = []
    for completion, legal, by_move in zip(completions, moves, values, strict=True):
        action = read_move(completion[0]["content"], [word in legal for word in WORDS])
        rewards.append(0.0 if action is None else by_move[legal.index(WORDS[action])])
    return rewards


rows = [row for row in prompt_dataset("poker-hand", num_players=2) if row["visits"] > 1e-4]
config = GRPOConfig(
    args.out,
    max_steps=args.steps,
    max_completion_length=12,
    learning_rate=1e-5,
    bf16=False,
    dataloader_pin_memory=False,
    report_to="none",
)
trainer = GRPOTrainer(args.model, chance_to_win, config, train_dataset=Dataset.from_list(rows))
trainer.train()
trainer.save_model()
print(f"Judge it: hotdog exploit hf:{args.out} --rules poker-hand")
