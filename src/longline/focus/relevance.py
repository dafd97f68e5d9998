"""The scale of relevance. Ranking uses it, and does without what judging needs."""

TYPICAL_COSINE = 0.15  # against the keywords, of a page that is plainly on topic
