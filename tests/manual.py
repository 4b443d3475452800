"""Reading the pages of the manual."""

import re

from support import ROOT

DOCS = ROOT / "docs"


def blocks(page, language):
    """A page's fenced blocks in that language, in order."""
    return re.findall(f"^```{language}\n(.*?)^```", (DOCS / page).read_text(), re.S | re.M)


def table(page, heading):
    """The rows of cells of the table whose first heading this is."""
    text = re.search(rf"^\| {heading} \|.*\n.*\n((?:\|.*\n)+)", (DOCS / page).read_text(), re.M)[1]
    return [[cell.strip() for cell in row.split("|")[1:-1]] for row in text.splitlines()]


def quoted(cell):
    return re.findall("`(.*?)`", cell)
