"""Perfect play for two players. docs/solver.md gives the method."""
