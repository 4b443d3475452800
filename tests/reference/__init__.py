"""Slow, obvious second statements of the rules and the algorithms, to test the fast ones."""
