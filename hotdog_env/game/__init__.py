"""The game in plain Python: its rules as data, its actions, and what a spectator sees.

Nothing here plays; that is `engine`.
"""
