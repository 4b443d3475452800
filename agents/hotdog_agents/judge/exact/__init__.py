"""Exact best responses."""
