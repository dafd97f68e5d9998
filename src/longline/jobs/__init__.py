"""Long work: crawling, ranking, indexing, exporting."""
