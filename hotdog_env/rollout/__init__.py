"""Policies, and the one runner that plays them at a batch of tables.

May import `records`, `render`, `observation`, `engine`, `game` and `support`.
"""
