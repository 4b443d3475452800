"""Game records: versioned JSON Lines that say what happened. docs/formats.md describes them."""

FORMAT, FORMAT_VERSION = "casino-hotdog-record", 1
