"""The making of index entries from stored documents. Every backend gets the same tokens and labels."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, tzinfo
from functools import lru_cache
from itertools import accumulate
from pathlib import PurePosixPath
from typing import Protocol

from longline.index import fields
from longline.index.clauses import Tokens
from longline.index.fields import Entry, IndexSchema
from longline.index.protocol import Snapshot
from longline.model import Analysis, FieldKind, FieldValue, field_kind_of, shown_validity
from longline.runtime import Topic
from longline.search.entry_texts import document_texts
from longline.search.facets import facets_of
from longline.search.profiles import write_copy_key
from longline.search.syntax import LOOK_ALIKES
from longline.settings.rules import Rule
from longline.settings.topic import TopicSettings
from longline.stages import INDEX
from longline.store.indexable import Indexable
from longline.store.topic import Transaction
from longline.text.fold import fold
from longline.text.tokens import GAP, analyse
from longline.text.values import find_number
from longline.text.vocabulary import vocabulary_of
from longline.urls import host_of, hostname_of, readable

MAX_LABEL_LENGTH = 100
CACHED_LABELS = 4096  # a site's documents share nearly all of theirs
MAX_TAGGED_FOLDERS = 4
DECIMALS = 9  # to which a filter reads a number
TOKENS_PER_MENTION = 1500  # in a longer text, one mention does not make a category
MAX_MENTIONS = 3  # are enough for a category in a text of any length
# Matches every document that has a copy in the index. The tag may stay after the copy has gone.
HAS_COPIES = Tokens(fields.TAGS, ("has_copies",))
HAS_TABLES = Tokens(fields.TAGS, ("has_tables",))
IS_LIST = Tokens(fields.TAGS, ("is=list",))  # or a front page
IS_UNDATED = Tokens(fields.TAGS, ("is=undated",))  # never a record, since those of a block share their tags

_FRONT_PAGE = re.compile(r"https?://[^/]+/(?:(?:index|default|home)\.\w+)?(?:#/?)?", re.IGNORECASE)
_FAMILIES = {
    "doc": "word",
    "docx": "word",
    "xls": "excel",
    "xlsx": "excel",
    "ppt": "powerpoint",
    "pptx": "powerpoint",
}
_UNQUOTABLE = re.compile(r'["\x00-\x1f]')
_SECTION_NAME = re.compile(r"[^\W\d_]{2}")


def wanted_schema(topic: Topic, tx: Transaction) -> IndexSchema:
    """Return the schema that a topic's index should have, given its settings and its documents' fields."""
    return IndexSchema(
        INDEX.inputs_hash(topic, tx), dict(sorted(field_kinds(topic.settings.rules, tx).items()))
    )


def field_kinds(rules: Sequence[Rule], tx: Transaction) -> dict[str, FieldKind]:
    """Return the type of each of a topic's own fields. The first rule to call one a number or date decides."""
    declared = [(name, field.type) for rule in reversed(rules) for name, field in rule.fields.items()]
    return dict(declared) | tx.own_fields.kinds() | {name: kind for name, kind in declared if kind != "text"}


def has_tables(index: Snapshot) -> bool:
    """Return whether a document in the index has, or lately had, a data table."""
    return index.frequency(HAS_TABLES.field, *HAS_TABLES.tokens) > 0


def is_front_page(url: str) -> bool:
    return _FRONT_PAGE.fullmatch(url) is not None


@lru_cache(CACHED_LABELS)
def tag(operator: str, value: str) -> str:
    """Return the token by which a lenient `operator:value` filter finds a document."""
    return f"{operator}={''.join(fold(as_label(value)).split())}"


class Settled(Protocol):
    """A topic, or as much of one as entries depend on."""

    @property
    def settings(self) -> TopicSettings: ...

    @property
    def zone(self) -> tzinfo | None: ...


class EntryMaker:
    """A maker of index entries under one topic's settings."""

    def __init__(self, topic: Settled, schema: IndexSchema, counts_body: bool = True) -> None:
        self._counts_body = counts_body
        self._zone = topic.zone
        self._index_schema = schema
        self._facets = facets_of(schema)
        self._dictionary = vocabulary_of(topic.settings).dictionary
        self._categories = {
            name: {f" {tokens} " for word in (name, *words) if (tokens := analyse(word).tokens)}
            for name, words in topic.settings.categories.items()
        }

    def make(self, document: Indexable, categories: Sequence[str] = ()) -> Entry:
        """Return a document's entry. It is in the `categories` besides those that its words give."""
        # A list's text is the titles of its items, which have categories of their own.
        by_title = document.is_list and not document.tables_changed_at
        card, categories = document.card, [*categories, *self.categories_of(document.analysis, by_title)]
        labels: dict[str, list[str]] = {
            "site": [host_of(document.url)],
            "section": [card.section or _section_of(document.url)],
            "type": [card.type],
            "category": list(dict.fromkeys([card.category or "", *categories])),
            "validity": [shown_validity(document.validity) or ""],
            "author": [card.author or ""],
            "source": [card.source or ""],
        }
        tags = [tag(name, value) for name in fields.FACETS for value in labels[name] if value]
        tags += [
            tag("type", value)
            for value in (_FAMILIES.get(card.type, card.type), PurePosixPath(document.url).suffix[1:6])
        ]
        tags += HAS_COPIES.tokens if document.has_copies else ()
        tags += HAS_TABLES.tokens if document.tables_changed_at else ()
        tags += IS_LIST.tokens if _is_list(document) else ()
        tags += IS_UNDATED.tokens if not document.day and card.type != "record" else ()
        tags += names.tokens.split() if (names := document.analysis.get("names")) else ()
        texts = document_texts(
            document.analysis,
            analyse(document.anchors, self._dictionary),
            document.words,
            document.url,
            self._counts_body,
        )
        texts[fields.TAGS] = " ".join([*tags, *_site_tags(document.url)])
        numbers: dict[str, float] = {
            fields.DAY: document.day or self._day_of_undated(document),
            fields.TITLE_LENGTH: len(document.analysis["title"].tokens),
        }
        if document.arrival:
            numbers[fields.ARRIVAL] = document.arrival
        named = {name: labels[name][0] for name in fields.NAMED}
        for name, value in card.fields.items():
            if self._index_schema.own_fields.get(name) == "text":
                named[fields.own(name)] = str(value)
            elif (number := self.own_number(name, value)) is not None:
                numbers[fields.own(name)] = number
        texts |= {name: analyse(value).tokens for name, value in named.items() if value}
        labels |= {name: [value] for name, value in named.items()}
        cleaned = {
            fields.label(name): list(dict.fromkeys(filter(None, map(as_label, values))))
            for name, values in labels.items()
        }
        facets = {
            name: [facet.spelled(numbers[facet.field])]
            if facet.field in numbers
            else cleaned.get(facet.field, [])
            for name, facet in self._facets.items()
        }
        profile = write_copy_key(facets, card.source or "", document.analysis, card.is_variant)
        return Entry(document.id, document.group, profile, texts, cleaned, numbers)

    def _day_of_undated(self, document: Indexable) -> int:
        """Return the day on which its tables changed, or else on which it was first seen, unless it is a list."""
        if _is_list(document) and not document.tables_changed_at:
            return fields.NO_DAY
        seen_at = document.tables_changed_at or document.first_seen
        return datetime.fromtimestamp(seen_at, self._zone).toordinal()

    def own_number(self, name: str, value: FieldValue) -> float | None:
        """Return a value as the index holds it in a field of numbers or dates, or None if it does not fit."""
        if (kind := self._index_schema.own_fields.get(name)) == field_kind_of(value):
            # Adding 0.0 leaves no zero negative.
            return (
                date.fromisoformat(value).toordinal()
                if isinstance(value, str)
                else round(value, DECIMALS) + 0.0
            )
        number = find_number(str(value), whole=True) if kind == "number" else None
        return None if number is None else number + 0.0

    def categories_of(self, analysis: Analysis, by_title: bool = False) -> Iterator[str]:
        """Yield the categories whose words are in the title or keywords, or often enough in the body."""
        if not self._categories:
            return
        title, body = (
            f" {analysis['title'].tokens} {GAP} {analysis['keywords'].tokens} ",
            "" if by_title else f" {analysis['body'].tokens} ",
        )
        needed = min(MAX_MENTIONS, 1 + body.count(" ") // TOKENS_PER_MENTION)
        for name, words in self._categories.items():
            if any(word in title for word in words) or sum(map(body.count, words)) >= needed:
                yield name


def _is_list(document: Indexable) -> bool:
    return document.is_list or (is_front_page(document.url) and not document.day)


@lru_cache(CACHED_LABELS)
def as_label(value: str) -> str:
    """Return a value cleaned and shortened to fit between quotes, so that it can go into a filter."""
    return _UNQUOTABLE.sub("", value.translate(LOOK_ALIKES)).strip()[:MAX_LABEL_LENGTH].strip()


def _folders(url: str) -> list[str]:
    """Return the folders in a URL's path.

    Of a local file, only the one that it is in is returned: the rest of its path is the owner's business.
    """
    folders = readable(url).partition("?")[0].partition("#")[0].split("/")[3:-1]
    return folders if url.startswith("http") else folders[-1:]


def _section_of(url: str) -> str:
    """Return a URL's first two folders that are names, not dates or numbers."""
    return "/".join(
        [folder.removesuffix("!") for folder in _folders(url) if _SECTION_NAME.search(folder)][:2]
    )


def _site_tags(url: str) -> Iterator[str]:
    """Yield the `site:` tags of a URL: its host, each domain above that, and its first folders."""
    if not host_of(url):
        return
    names = hostname_of(url).split(".")
    for site in {host_of(url).removeprefix("www."), *(".".join(names[skip:]) for skip in range(len(names)))}:
        yield tag("site", site)
    for path in accumulate(
        _folders(url)[:MAX_TAGGED_FOLDERS], "{}/{}".format, initial=host_of(url).removeprefix("www.")
    ):
        yield tag("site", path)
