"""Results for people: in the terminal, as CSV, as a page, and as a picture.

It may import `hotdog_train`'s `charts` and `studies`, `hotdog_agents` and
`hotdog_env`. Matplotlib is slow to load, so only the functions that draw import it.
"""

from hotdog_app.reports.comparison import print_comparison
from hotdog_app.reports.page import to_html
from hotdog_app.reports.sheets import format_rate
from hotdog_app.reports.solution import draw_solution
from hotdog_app.reports.spreadsheet import to_csv
from hotdog_app.reports.stopping import draw_stopping
from hotdog_app.reports.text import print_results

__all__ = [
    "draw_solution",
    "draw_stopping",
    "format_rate",
    "print_comparison",
    "print_results",
    "to_csv",
    "to_html",
]
