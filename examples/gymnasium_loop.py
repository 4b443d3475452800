"""One seat through Gymnasium, against two opponents, with a rule written on named fields."""

import gymnasium

from hotdog_env import Action, observation_fields

env = gymnasium.make("hotdog_env:HotDog-v1", opponents=["threshold:6", "odds"], flat=True)
fields = observation_fields(num_players=3)
wins = 0

for seed in range(100):
    observation, info = env.reset(seed=seed)
    terminated = truncated = False
    while not (terminated or truncated):
        if info["action_mask"][Action.TAKE_DIE_0]:
            own_landings = observation[fields["landing"]][:2]
            action = Action.TAKE_DIE_0 + own_landings.argmax()
        elif info["action_mask"][Action.STOP] and observation[fields["outranks"]].all():
            action = Action.STOP
        else:
            action = Action.DRAW
        observation, reward, terminated, truncated, info = env.step(action)
    wins += reward > 0

print(f"Drawing until it leads, it won {wins} of 100 games")
