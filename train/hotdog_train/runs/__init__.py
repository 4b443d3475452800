"""One training run. Start at `training`, then `loop`."""
