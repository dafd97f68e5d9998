"""Completions of a query's last word. They offer only words that kept documents have."""

import re
from collections import Counter
from collections.abc import Sequence

from longline.index import fields
from longline.index.protocol import Snapshot
from longline.runtime import Topic
from longline.search.syntax import MAX_QUERY_LENGTH
from longline.search.topic_search import snapshot_of
from longline.text.fold import fold
from longline.text.han import HAN, is_han
from longline.text.pinyin import fuzzy_pinyin
from longline.text.tokens import LETTER

MAX_WORD_LENGTH = 5  # Han characters
MAX_TYPED_WORD_LENGTH = 40  # characters at the end of a query in which its last word is sought
TOKENS_PER_COMPLETION = 4  # asked for, since a word may be in the lexicon under several spellings

# Compiled when it is first used: most commands never need it.
_LAST_WORD = rf"(?:[{HAN}]+|(?:{LETTER}|')+)$"


def complete(topics: Sequence[Topic], typed: str, limit: int) -> list[str]:
    """Return whole queries that finish the last word of `typed`, which may be pinyin or its initials."""
    if len(typed) > MAX_QUERY_LENGTH or not (
        last := re.compile(_LAST_WORD).search(typed, max(0, len(typed) - MAX_TYPED_WORD_LENGTH))
    ):
        return []
    # Chinese has no spaces to show where the last word begins: try the longest ending first.
    starts = (
        range(max(last.start(), len(typed) - MAX_WORD_LENGTH), len(typed))
        if is_han(last[0])
        else [last.start()]
    )
    indexes = list(map(snapshot_of, topics))
    for start in starts:
        words: Counter[str] = Counter()
        for index in indexes:
            words.update(_completions(index, fold(typed[start:]), TOKENS_PER_COMPLETION * limit))
        if words:
            return [typed[:start] + word for word, _ in words.most_common(limit)]
    return []


def _completions(index: Snapshot, prefix: str, limit: int) -> dict[str, int]:
    found = index.starting_with(fields.LEXICON, prefix, limit)
    if prefix.isascii() and (loose := fuzzy_pinyin(prefix)) not in (prefix, ""):
        found |= {
            token: n for token, n in index.starting_with(fields.LEXICON, loose, limit).items() if "=" in token
        }
    return {token.rpartition("=")[2]: count for token, count in found.items()}
