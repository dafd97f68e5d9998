"""The index's fields, which every backend has."""

from dataclasses import dataclass, field
from zlib import crc32

from longline.model import FieldKind

# Matching looks at one field for the whole document; only scoring tells its parts apart.
TEXT = "text"  # every token, with positions
# Pairs of neighbouring Han characters, which spare most queries reading positions.
# Also what else is matched with no position: the forms of words and codes, and a page's address.
PAIRS = "pairs"
SCORED = ("title", "keywords", "description", "headings", "anchor", "body", "rest")
NAMED = ("author", "source")  # searched only by their operators
LEXICON = "lexicon"  # words, "pinyin=word" and "folded=word", for completions and corrections
TAGS = "tags"  # "operator=value", for every value that a lenient filter accepts
FACETS = ("site", "section", "type", "category", "validity")
DAY = "day"
NO_DAY = 0  # the DAY of an undated list or front page. It lies before every date's ordinal.
ARRIVAL = "arrival"  # its position in the change log
TITLE_LENGTH = "title_length"
ID = "id"
GROUP = "copies"  # its duplicate group
PROFILE = "profile"  # its `CopyKey`, which is stored but not searched

# The row index has an entry for each row of a table. TEXT and PAIRS hold its cells, and GROUP is its page.
CONTEXT = "context"  # its headers, and the caption, line, heading and title above it, as TEXT
CONTEXT_PAIRS = "context_pairs"
BY_COLUMN = "by_column"  # its cells' tokens, each behind its column's key
ORDER = "order"  # higher for a newer table, and then for an earlier row
SUBJECT = "subject"  # a hash of its series and the thing that it is about
TRIP = "trip"  # a hash of its voyage number, if it has one
UNTIL = "until"  # the last date of that voyage's call
CELLS = "cells"  # stored but not searched
MAX_TYPED_COLUMNS = 256  # of one table; further ones are searched as text


def typed(slot: int) -> str:
    """Return the field that holds the values of a table's nth column of numbers or dates."""
    return f"typed_{slot}"


def label(name: str) -> str:
    """Return the name of the field that holds `name`'s values whole, for facets, sorting and exact filters."""
    return f"label_{name}"


def own(name: str) -> str:
    """Return a safe index field name for one of a topic's own fields, whose name may be anything."""
    return f"own_{crc32(name.encode()):08x}"


@dataclass(frozen=True, slots=True)
class IndexSchema:
    """The settings and own fields that an index was built for. When they change, it is built again."""

    basis: int  # a hash of the settings that go into entries
    own_fields: dict[str, FieldKind] = field(default_factory=dict)
    is_of_rows: bool = False

    def _own(self, is_text: bool) -> list[str]:
        return [own(name) for name, kind in self.own_fields.items() if (kind == "text") == is_text]

    @property
    def plain(self) -> list[str]:
        """The text fields that only say whether they have a token."""
        return [PAIRS, LEXICON, TAGS, *[CONTEXT_PAIRS] * self.is_of_rows]

    @property
    def scored(self) -> list[str]:
        """The text fields that count their tokens."""
        return [] if self.is_of_rows else list(SCORED)

    @property
    def with_positions(self) -> list[str]:
        """The text fields in which phrases can be searched for."""
        if self.is_of_rows:
            return [TEXT, CONTEXT, BY_COLUMN]
        return [TEXT, "title", *NAMED, *self._own(is_text=True)]

    @property
    def labels(self) -> list[str]:
        """The fields that hold whole values."""
        return [] if self.is_of_rows else list(map(label, (*FACETS, *NAMED, *self._own(is_text=True))))

    @property
    def numbers(self) -> list[str]:
        """The numeric fields, including dates as ordinals."""
        if self.is_of_rows:
            return [DAY, ORDER, SUBJECT, TRIP, UNTIL, *map(typed, range(MAX_TYPED_COLUMNS))]
        return [DAY, ARRIVAL, TITLE_LENGTH, *self._own(is_text=False)]


@dataclass(frozen=True, slots=True)
class Entry:
    """One document or row as the index takes it, with its values by field name."""

    id: int
    group: int
    profile: str
    texts: dict[str, str]  # tokens, joined by spaces
    labels: dict[str, list[str]]
    numbers: dict[str, float]
    cells: str = ""
