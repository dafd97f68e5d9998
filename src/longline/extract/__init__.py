"""Bytes to a Document and its links."""
