"""The built-in learners, a folder each. Start with `ppo`.

A folder's `__init__` declares the settings without importing torch, and `learner` has the code.
"""
