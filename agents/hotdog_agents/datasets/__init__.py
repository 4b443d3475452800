"""Minari data sets, made from records of games. Start at `creating`."""

from hotdog_env.support.errors import require_extra

require_extra("minari", "a Minari data set")
