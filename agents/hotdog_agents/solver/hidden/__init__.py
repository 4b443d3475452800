"""Rounds with hidden coins and no refill. Start at `information_sets`, then `sequence_form`."""
