"""Playing and replaying in a terminal.

It may import `play`, `hotdog_agents.console`, `hotdog_agents` and `hotdog_env`.
"""
