"""Getting the embedding model of a home, and telling its state."""
