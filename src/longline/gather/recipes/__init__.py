"""Replaying recipes over plain HTTP: filling in their requests, and reading items and articles."""
