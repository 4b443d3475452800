"""The rules and chance, compiled. Start at `state`, then `rules`.

Kernels do not check array bounds, so check whatever comes from a user before it reaches one.
"""
