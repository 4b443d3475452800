"""The commands. Each module has `add_flags(parser)` and `run(flags)`; its docstring is its help."""
