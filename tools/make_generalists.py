"""Train the six networks of the agent `generalist`, in about twenty minutes on one core."""

import dataclasses
import shutil
import tempfile

from hotdog_agents.policies.networks.shipped import file_of_shipped
from hotdog_env import rule_suite
from hotdog_train import train

STEPS = 12_000_000

boxes = rule_suite("boxes")
face_down = [dataclasses.replace(rules, hidden=True, refill=False) for rules in boxes]

for rules in (boxes, [*rule_suite("races"), *face_down[:60], *rule_suite("bags")[:40]]):
    for players in (2, 3, 4):
        with tempfile.TemporaryDirectory() as folder:
            run = train(folder, rules=rules, num_players=players, steps=STEPS, seed=1)
            shipped = shutil.copy(run.agent, file_of_shipped("generalist", rules[0], players))
        print(f"{shipped}: {run.seconds:.0f} s", flush=True)
