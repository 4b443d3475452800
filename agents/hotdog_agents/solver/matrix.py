"""Zero-sum matrix games of up to three rows and columns.

The value of a game M is max over mixes p of min over columns j of (p M)_j. That is a linear
programme, so its optimum is at a vertex: a pure row, two rows that equalise two columns, or three
rows that equalise three. There are at most 13 such candidates. Each is scored by what it really
guarantees, so a degenerate or ill-conditioned one can only lose, never mislead.
"""

from hotdog_env.engine import inlined, kernel
from hotdog_env.support import Array

Mix = tuple[float, float, float]


@inlined
def _guarantee(matrix: Array, rows: int, columns: int, mix: Mix) -> float:
    worst = 1e300
    for column in range(columns):
        payoff = 0.0
        for row in range(rows):
            payoff += mix[row] * matrix[row, column]
        worst = min(worst, payoff)
    return worst


@inlined
def _on(row: int, share: float, other: int) -> Mix:
    return (
        share * (row == 0) + (1 - share) * (other == 0),
        share * (row == 1) + (1 - share) * (other == 1),
        share * (row == 2) + (1 - share) * (other == 2),
    )


@kernel
def maximin(matrix: Array, rows: int, columns: int) -> tuple[float, Mix]:
    """The value, and a mix of rows that guarantees it. Among equals, the earliest pure row."""
    best, best_mix = -1e300, (1.0, 0.0, 0.0)
    for row in range(rows):
        worst = matrix[row, 0]
        for column in range(1, columns):
            worst = min(worst, matrix[row, column])
        if worst > best:
            best, best_mix = worst, _on(row, 1.0, row)
    for column in range(columns):
        most = matrix[0, column]
        for row in range(1, rows):
            most = max(most, matrix[row, column])
        if most <= best:  # a saddle point, as in most positions
            return best, best_mix
    for row in range(rows):
        for other in range(row):
            for column in range(columns):
                for second in range(column):
                    here = matrix[row, column] - matrix[row, second]
                    there = matrix[other, column] - matrix[other, second]
                    if (here > 0) != (there > 0):
                        mix = _on(row, there / (there - here), other)
                        worst = _guarantee(matrix, rows, columns, mix)
                        if worst > best:
                            best, best_mix = worst, mix
    if rows == 3 and columns == 3:
        u = matrix[0, 0] - matrix[0, 1], matrix[1, 0] - matrix[1, 1], matrix[2, 0] - matrix[2, 1]
        v = matrix[0, 0] - matrix[0, 2], matrix[1, 0] - matrix[1, 2], matrix[2, 0] - matrix[2, 2]
        cross = u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]
        total = cross[0] + cross[1] + cross[2]
        if total != 0:
            mix = cross[0] / total, cross[1] / total, cross[2] / total
            if min(mix) >= 0 and _guarantee(matrix, 3, 3, mix) > best:
                best, best_mix = _guarantee(matrix, 3, 3, mix), mix
    return best, best_mix


@inlined
def value_2x2(a: float, b: float, c: float, d: float) -> float:
    """The value of [[a, b], [c, d]]."""
    floor, ceiling = max(min(a, b), min(c, d)), min(max(a, c), max(b, d))
    if floor >= ceiling:
        return floor
    share = (d - c) / ((a - b) + (d - c))
    return share * a + (1 - share) * c
