"""Game records: versioned JSON Lines that say what happened. docs/formats.md describes them."""
