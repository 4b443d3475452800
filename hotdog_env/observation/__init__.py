"""What a seat sees, as a vector: the layout, its writers and its reader."""
