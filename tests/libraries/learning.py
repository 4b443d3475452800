"""Telling an example that learned from one that only ran."""

import functools
import re

from hotdog_agents import bench
from support import tolerance


@functools.cache
def stopping_at_once():
    return bench(["threshold:1", "random"]).agents[0]


def assert_learned(output):
    """The win rate that an example printed is clearly better than no learning could give.

    Beating `random` is too little to ask. Stopping at the first chance already wins about 83%
    against it, and a network with random weights may well do just that.
    """
    win_rate = float(re.search(r"wins (\d+\.\d)% against random", output)[1]) / 100
    always_stops = stopping_at_once()
    assert win_rate > always_stops.win_rate + tolerance(always_stops.win_rate, always_stops.games)
