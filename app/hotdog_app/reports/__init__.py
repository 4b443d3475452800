"""Results for people: in the terminal, as CSV, as a page, and as a picture.

It may import `hotdog_train`'s `charts` and `studies`, `hotdog_agents` and
`hotdog_env`. Matplotlib is slow to load, so only the functions that draw import it.
"""
