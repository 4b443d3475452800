"""Trained networks, which are played with NumPy alone unless they come in a zip."""
