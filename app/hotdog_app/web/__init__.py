"""Playing in the browser: a server on loopback, and the page in `static/` that it serves.

Importing this needs the extra `[web]`. It may import `play`, `hotdog_agents` and `hotdog_env`.
"""
