"""The embedding model: getting it, and turning texts into vectors."""
