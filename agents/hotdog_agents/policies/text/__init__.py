"""Agents that read and write: language models. Start at `policy`."""
