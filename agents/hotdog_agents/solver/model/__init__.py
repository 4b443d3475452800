"""The game as tables of numbers, and the one pass through the race. It solves no round."""
