"""Policies: the built-in agents, trained networks, and finding one by its name.

An *agent* is whatever a user may name: a word such as `odds`, a path, or an object. A *policy* is
the loaded object, which maps observations and masks to probabilities.
"""
