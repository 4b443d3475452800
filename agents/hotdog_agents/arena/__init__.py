"""The arena: it plays policies against each other, and says how sure the results are.

A *deal* is one seed's dice and coins, played once in each order of the seats. A *line-up* is as
many agents as there are seats. A tournament schedules each line-up's deals as *jobs*, has them
played here, in worker processes or on Ray, and adds up their *tallies* into a `BenchResult`.
docs/benchmarking.md gives the method.
"""
