"""The `hotdog` command. Its flags are the public surface; every Python name here is private.

Imports go one way: `cli`, `commands`, then `terminal`, `web` and `reports`, then `console`
and `play`.
"""

__all__: list[str] = []
