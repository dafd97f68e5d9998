"""Queries, ranking and results."""
