"""The search index. It is derived from the store, and can always be built again."""
