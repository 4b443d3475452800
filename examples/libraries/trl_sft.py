"""Supervised tuning of a language model on perfect play's moves, with TRL. It needs `[hf]`."""

import argparse

import numpy as np
from datasets import Dataset
from trl import SFTConfig, SFTTrainer

from hotdog_agents import prompt_dataset

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
parser.add_argument("--steps", type=int, default=1000)
parser.add_argument("--out", default="runs/sft")
args = parser.parse_args()

rows = prompt_dataset("poker-hand", num_players=2)
random = np.random.default_rng(0)
# Common decisions come up most, and the rare ones, which a best response seeks out, now and then.
weights = np.sqrt([row["visits"] + 1e-4 for row in rows])
examples = []
for row in random.choice(rows, 8 * args.steps, p=weights / weights.sum()):
    move = random.choice(row["moves"], p=row["probabilities"])
    completion = [{"role": "assistant", "content": f"Final answer: {move}"}]
    examples.append({"prompt": row["prompt"], "completion": completion})

config = SFTConfig(args.out, max_steps=args.steps, learning_rate=1e-4, bf16=False, report_to="none")
config.dataloader_pin_memory = False
trainer = SFTTrainer(args.model, config, train_dataset=Dataset.from_list(examples))
trainer.train()
trainer.save_model()
print(f"Judge it: hotdog exploit hf:{args.out} --rules poker-hand")
