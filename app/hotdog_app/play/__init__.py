"""What the terminal and the browser share: one game being played or replayed, and its coach.

Nothing here prints or knows of HTTP.
"""
