"""Whole games without refill, under strategies that are arrays. Start at `profile`."""
