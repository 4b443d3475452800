"""One game through PettingZoo's AEC interface, with random legal moves."""

import pettingzoo

import hotdog_env  # noqa: F401  (registers the game)

env = pettingzoo.make("aec", "hotdog_v1", num_players=3, render_mode="ansi")
env.reset(seed=1)
for seat, agent in enumerate(env.possible_agents):
    env.action_space(agent).seed(seat)

for agent in env.agent_iter():
    observation, reward, terminated, truncated, info = env.last()
    if terminated or truncated:
        env.step(None)
    else:
        env.step(env.action_space(agent).sample(observation["action_mask"]))

print(env.render())
