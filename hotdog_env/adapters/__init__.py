"""The interfaces that users hold: PettingZoo's, Gymnasium's, `BatchEnv`, and other libraries'.

Each checks its arguments, and passes them on to `rollout` or the engine. None states a rule. Those
for an optional library (`sb3`, `tianshou`, `openspiel`) are reached through the module of the same
name beside this folder, so that importing this package loads none of them.

May import every other sub-package.
"""
