"""Exploring a page in the browser as a person would, to find its lists and learn their recipes."""
