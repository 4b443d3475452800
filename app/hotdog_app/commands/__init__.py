"""The commands of `hotdog`, one to a module.

Each module has `add_flags(parser)` and `run(flags)`, and its docstring is the command's help. It
may import every other sub-package.
"""
