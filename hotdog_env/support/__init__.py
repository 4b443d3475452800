"""Helpers that know nothing of the game: errors, checks of input, files, memory and progress."""
