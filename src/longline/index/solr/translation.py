"""The translation of entries into Solr's documents, and of clauses into its query syntax."""

import re
import sys
from collections.abc import Collection
from typing import Any

from longline.index import fields
from longline.index.clauses import Clause, CopyGroups, PageIds, Prefix, Range, Tokens, Worth
from longline.index.fields import Entry
from longline.text.tokens import GAP

BM25_SCALE = 2.2  # k1 + 1, which Lucene leaves out of its scores and Tantivy does not
MAX_TOKEN_LENGTH = 8000  # Lucene's limit is 32,766 bytes

_NOTHING = "(*:* -*:*)"


def field_name(name: str, is_number: bool = False) -> str:
    """Return a field's name in Solr, whose prefix selects its type in documents-schema.xml."""
    if is_number:
        return f"number_{name}"
    if name.startswith(fields.label("")) or name == fields.LEXICON:
        return f"whole_{name}"
    if name in (fields.PAIRS, fields.CONTEXT_PAIRS, fields.TAGS):
        return f"plain_{name}"
    return f"counted_{name}" if name in fields.SCORED and name != "title" else f"ordered_{name}"


def as_document(entry: Entry) -> dict[str, Any]:
    # Lucene's statistics for a field leave out the documents that lack it, where Tantivy's count all.
    texts = {
        name: text if text.strip() or name not in fields.SCORED else GAP for name, text in entry.texts.items()
    }
    document: dict[str, Any] = {field_name(name): text for name, text in texts.items()}
    document[field_name(fields.LEXICON)] = [
        token for token in set(entry.texts[fields.LEXICON].split()) if len(token) < MAX_TOKEN_LENGTH
    ]
    document |= {field_name(name): labels for name, labels in entry.labels.items()}
    if entry.cells:
        document[fields.CELLS] = entry.cells
    return (
        document
        | {field_name(name, is_number=True): number for name, number in entry.numbers.items()}
        | {fields.ID: str(entry.id), fields.GROUP: str(entry.group), fields.PROFILE: entry.profile}
    )


def as_query(clause: Clause) -> str:
    match clause:
        case Tokens(field, tokens, boost, slop):
            quoted = re.sub(r'["\\]', r"\\\g<0>", " ".join(tokens))
            nearness, weight = f"~{slop}" if slop else "", f"^{boost:.9f}" if boost != 1 else ""
            return f'{field_name(field)}:"{quoted}"{nearness}{weight}'
        case Prefix(field, start):
            escaped = re.sub(r"\W", r"\\\g<0>", start)
            return f"({field_name(field)}:{escaped}*)^={1 / BM25_SCALE:.9f}"
        case Worth(inner, score):
            return f"({as_query(inner)})^={score / BM25_SCALE:.9f}"
        case Range(field, low, high):
            low, high = (float(min(max(end, -sys.float_info.max), sys.float_info.max)) for end in (low, high))
            return f'{field_name(field, is_number=True)}:["{low!r}" TO "{high!r}"]'
        case PageIds(ids):
            return _any_of(fields.ID, ids)
        case CopyGroups(groups):
            return _any_of(fields.GROUP, groups)
    parts = [f"+({as_query(part)})^=0" for part in clause.all_of]
    if clause.any_of:
        parts.append(f"+({' '.join(map(as_query, clause.any_of))})")
    parts = parts or ["+(*:*)^=0"]
    parts += [f"-{as_query(part)}" for part in clause.none_of]
    return f"({' '.join([*parts, *map(as_query, clause.bonuses)])})"


def _any_of(field: str, values: Collection[int]) -> str:
    return f"({{!terms f={field} v='{','.join(map(str, values))}'}})" if values else _NOTHING
