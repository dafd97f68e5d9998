"""The elements of which a document is made, in reading order. A section runs from its heading to the next."""

from dataclasses import dataclass

from longline.structure.tables import Table


@dataclass(frozen=True, slots=True)
class Heading:
    """The title of a section."""

    text: str
    level: int = 1
    anchor: str = ""  # the fragment that opens its page at this heading


@dataclass(frozen=True, slots=True)
class Paragraph:
    """Running text, which may hold line breaks."""

    text: str


@dataclass(frozen=True, slots=True)
class ListItem:
    """One entry of a list."""

    text: str
    number: str = ""  # as it is shown, such as "3.", "(b)" or "第三条"; empty for a bullet
    depth: int = 0


@dataclass(frozen=True, slots=True)
class Place:
    """The start of a page or a sheet, which may lie inside the paragraph or table before it."""

    name: str
    within: int = 0  # if so, the character of that paragraph or the row of that table at which it begins


Element = Heading | Paragraph | ListItem | Table | Place
