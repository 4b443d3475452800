"""Playing in the browser: a server on loopback, and the page in `static/` that it serves.

Importing this needs the extra `[web]`.
"""
