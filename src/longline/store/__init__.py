"""The truth: one database per home, and the originals in segments beside it."""
