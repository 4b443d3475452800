"""A table as text, as a prompt, as a picture, or in a window."""
