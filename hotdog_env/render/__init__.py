"""Showing a table: as text, as a picture, or in a window. Pygame is loaded only for a picture.

`describing` puts an observation into words, and `prompts` the rules and the moves.

May import `observation`, `engine`, `game` and `support`.
"""
