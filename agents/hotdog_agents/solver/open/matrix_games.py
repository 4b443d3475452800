"""Zero-sum matrix games of up to three rows and columns: one opening of fists.

The row player maximises. The value of a game M is the max over mixed strategies p of the min over
columns j of (p M)_j. That is a linear programme, so its optimum is at a vertex: a pure row, two
rows that equalise two columns, or three rows that equalise three. For example, in [[1, 0], [0, 1]]
no pure row guarantees more than 0, and half of each makes both columns pay 0.5.

There are at most 13 such candidates, so trying them all is far quicker than a general method. Each
is scored by what it really guarantees, so an ill-conditioned one can only lose, never mislead.
"""

from hotdog_env.engine.jit import inlined, kernel
from hotdog_env.support.common import Array

Strategy = tuple[float, float, float]  # the probability of each row
Candidate = tuple[float, Strategy]  # what a strategy guarantees, and the strategy

_HUGE = 1e300  # beyond any payoff


@kernel
def maximin(matrix: Array, rows: int, columns: int) -> Candidate:
    """Solve the game in `matrix[:rows, :columns]`.

    Returns:
        Its value, and a strategy that guarantees it. Among equals, that is the earliest pure row.
    """
    best = _best_pure_row(matrix, rows, columns)
    if _some_column_holds_to(matrix, rows, columns, best[0]):
        return best  # a saddle point, as in most positions
    best = _try_pairs_of_rows(matrix, rows, columns, best)
    if rows == 3 and columns == 3:
        best = _try_three_rows(matrix, best)
    return best


@inlined
def value_2x2(a: float, b: float, c: float, d: float) -> float:
    """The value of [[a, b], [c, d]], in closed form."""
    row_player_gets = max(min(a, b), min(c, d))
    column_player_gives = min(max(a, c), max(b, d))
    if row_player_gets >= column_player_gives:
        return row_player_gets
    top_share = (d - c) / ((a - b) + (d - c))
    return top_share * a + (1 - top_share) * c


@inlined
def _best_pure_row(matrix: Array, rows: int, columns: int) -> Candidate:
    best = (-_HUGE, (1.0, 0.0, 0.0))
    for row in range(rows):
        worst = matrix[row, 0]
        for column in range(1, columns):
            worst = min(worst, matrix[row, column])
        if worst > best[0]:
            best = (worst, _mixture(row, 1.0, row))
    return best


@inlined
def _some_column_holds_to(matrix: Array, rows: int, columns: int, value: float) -> bool:
    """Whether the column player has a pure strategy that concedes no more than `value`."""
    for column in range(columns):
        most = matrix[0, column]
        for row in range(1, rows):
            most = max(most, matrix[row, column])
        if most <= value:
            return True
    return False


@inlined
def _try_pairs_of_rows(matrix: Array, rows: int, columns: int, best: Candidate) -> Candidate:
    """The best of `best` and of each mix of two rows that makes two columns pay the same."""
    for row in range(rows):
        for earlier_row in range(row):
            for column in range(columns):
                for earlier_column in range(column):
                    slope = matrix[row, column] - matrix[row, earlier_column]
                    other_slope = matrix[earlier_row, column] - matrix[earlier_row, earlier_column]
                    if (slope > 0) != (other_slope > 0):
                        share = other_slope / (other_slope - slope)
                        strategy = _mixture(row, share, earlier_row)
                        best = _better_of(best, strategy, matrix, rows, columns)
    return best


@inlined
def _try_three_rows(matrix: Array, best: Candidate) -> Candidate:
    """The better of `best` and the mix that makes all three columns pay the same.

    That mix is orthogonal to both differences of columns, so it lies along their cross product.
    """
    u = matrix[0, 0] - matrix[0, 1], matrix[1, 0] - matrix[1, 1], matrix[2, 0] - matrix[2, 1]
    v = matrix[0, 0] - matrix[0, 2], matrix[1, 0] - matrix[1, 2], matrix[2, 0] - matrix[2, 2]
    cross = (u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0])
    total = cross[0] + cross[1] + cross[2]
    if total != 0:
        strategy = (cross[0] / total, cross[1] / total, cross[2] / total)
        if min(strategy) >= 0:
            return _better_of(best, strategy, matrix, 3, 3)
    return best


@inlined
def _better_of(
    best: Candidate, strategy: Strategy, matrix: Array, rows: int, columns: int
) -> Candidate:
    """`strategy` with what it guarantees, if that is more than `best` does."""
    guarantee = _HUGE
    for column in range(columns):
        payoff = 0.0
        for row in range(rows):
            payoff += strategy[row] * matrix[row, column]
        guarantee = min(guarantee, payoff)
    return (guarantee, strategy) if guarantee > best[0] else best


@inlined
def _mixture(row: int, share: float, other_row: int) -> Strategy:
    """`share` on one row and the rest on another. A kernel cannot assign into a tuple."""
    return (
        share * (row == 0) + (1 - share) * (other_row == 0),
        share * (row == 1) + (1 - share) * (other_row == 1),
        share * (row == 2) + (1 - share) * (other_row == 2),
    )
