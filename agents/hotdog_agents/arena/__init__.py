"""Benchmarking policies against each other. docs/benchmarking.md gives the method."""
