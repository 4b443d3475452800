"""Agents that follow a written rule. Their moves are released, and must not change."""
