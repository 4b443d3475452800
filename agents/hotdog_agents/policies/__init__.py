"""Policies: the built-in agents, networks, and finding one by name."""
