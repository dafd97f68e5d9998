"""Five invented port, maritime and customs sites, built on real front-end libraries."""
