"""Policies, and the one runner that plays them at a batch of tables."""
