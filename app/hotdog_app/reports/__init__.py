"""Results for people: in the terminal, as CSV, as a page, and as a picture."""
