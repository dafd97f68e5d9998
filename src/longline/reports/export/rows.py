"""Reads the kept documents as plain values."""

from collections.abc import Iterator
from typing import Any

from longline.runner.batches import DOCUMENTS, batches
from longline.runtime import Topic


def rows(topic: Topic) -> Iterator[dict[str, Any]]:
    """Yield each kept document as a dict that is ready for JSON."""
    with topic.store.read() as tx:
        ids = tx.documents.ids(only_kept=True)
    for batch in batches(ids, DOCUMENTS):
        with topic.store.read() as tx:
            stored = tx.documents.listings(batch)
        for url, document, _, archived, archived_at in stored.values():
            yield {
                "url": url,
                "title": document.title,
                "author": document.author,
                "source": document.source,
                "date": document.date,
                "type": document.type,
                "description": document.description,
                "keywords": document.keywords,
                "text": document.text,
                "fields": document.fields,
                "parent": document.parent,
                "archived": archived,
                "archived_on": topic.date_of(archived_at) if archived_at else None,
            }
