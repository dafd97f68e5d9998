"""A topic's kept documents, for other programs."""

import json
from collections.abc import Iterator
from typing import Any, BinaryIO

from longline.jobs.batches import DOCUMENTS, batches
from longline.runtime import Topic

# Valid inside a JSON string, but many readers of JSON Lines would break the line there.
_LINE_SEPARATORS = str.maketrans({"\x85": "\\u0085", "\u2028": "\\u2028", "\u2029": "\\u2029"})


def rows(topic: Topic) -> Iterator[dict[str, Any]]:
    with topic.store.read() as tx:
        ids = tx.documents.ids(only_kept=True)
    for batch in batches(ids, DOCUMENTS):
        with topic.store.read() as tx:
            stored = tx.documents.read(batch)
        for url, document in stored.values():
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
            }


def write_jsonl(topic: Topic, output: BinaryIO) -> int:
    count = 0
    for row in rows(topic):
        output.write(json.dumps(row, ensure_ascii=False).translate(_LINE_SEPARATORS).encode() + b"\n")
        count += 1
    return count
