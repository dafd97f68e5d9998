"""The layout of an HTML page: one walk over its tree sorts the text into blocks inside nested boxes."""

import re
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborNode

_INVISIBLE = frozenset(
    "script style template svg canvas select datalist textarea button video audio object title "
    "rt rp annotation -comment".split()
)
_HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())
_CELLS = frozenset(("td", "th"))
_EMPHASIS = frozenset(("b", "strong", "em", "mark"))
_BOXES = (
    _HEADINGS
    | _CELLS
    | frozenset(
        "address article aside blockquote body caption center dd details dialog div dl dt fieldset "
        "figcaption figure footer form header hr legend li main menu nav noscript ol p pre section summary "
        "table tbody tfoot thead tr ul".split()
    )
)


class _Kind(Enum):
    """What a node does to the layout. An element of no kind only holds text."""

    TEXT = auto()
    BOX = auto()
    LINK = auto()
    EMBED = auto()
    LINE_BREAK = auto()
    EMPHASIS = auto()
    INVISIBLE = auto()


_KINDS = {
    "-text": _Kind.TEXT,
    **dict.fromkeys(_BOXES, _Kind.BOX),
    **dict.fromkeys(("a", "area"), _Kind.LINK),
    **dict.fromkeys(("img", "iframe"), _Kind.EMBED),
    "br": _Kind.LINE_BREAK,
    **dict.fromkeys(_EMPHASIS, _Kind.EMPHASIS),
    **dict.fromkeys(_INVISIBLE, _Kind.INVISIBLE),
}


class Role(IntEnum):
    """The purpose of a box, according to its markup."""

    PLAIN = 0
    CONTENT = 1
    ASIDE = 2  # footers, comments, sharing tools, related reading
    MENU = 3


_PLAIN = Role.PLAIN  # looking a member up is slow, and most boxes need this
_ROLE_OF_TAG = {
    "main": Role.CONTENT,
    "article": Role.CONTENT,
    "aside": Role.ASIDE,
    "footer": Role.ASIDE,
    "dialog": Role.ASIDE,
    "noscript": Role.ASIDE,
    "nav": Role.MENU,
    "menu": Role.MENU,
}
_ROLE_OF_ARIA = {
    "main": Role.CONTENT,
    "article": Role.CONTENT,
    "contentinfo": Role.ASIDE,
    "complementary": Role.ASIDE,
    "dialog": Role.ASIDE,
    "navigation": Role.MENU,
    "banner": Role.MENU,
    "menu": Role.MENU,
    "menubar": Role.MENU,
    "search": Role.MENU,
}
_TAG_OF_ARIA = {
    "table": "table",
    "grid": "table",
    "treegrid": "table",
    "row": "tr",
    "columnheader": "th",
    "rowheader": "th",
    "cell": "td",
    "gridcell": "td",
}
_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_MENU_NAME = re.compile(r"\w*nav|nav(?:bar|box|igation|list)|\w*menus?|\w*crumbs?|topbar|pagination|pager")
_ASIDE_NAME = re.compile(
    r"foot|\w*footer|copyright|sidebar|aside|comments?|share|sharing|social|related|recommend\w*|ads?"
    r"|advert\w*|login|popup|modal|cookies?|toolbar|disclaimer|qrcode|ewm"
)
HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_BLANK_LINES = re.compile(r"\n{3,}")


@dataclass(slots=True, eq=False)
class Box:
    """A block-level element, which holds the blocks from `start` up to `end`."""

    tag: str
    role: Role
    is_guessed: bool  # the role was guessed from a class or id
    parent: "Box | None"
    start: int
    end: int = 0
    node: LexborNode | None = None
    attributes: dict[str, str | None] = field(default_factory=dict)

    def holds(self, other: "Box") -> bool:
        return self.start <= other.start and other.end <= self.end


@dataclass(slots=True)
class Block:
    """A piece of text that a browser would set on lines of its own: a paragraph, a heading or a table row."""

    text: str
    tag: str
    size: int
    link_size: int
    links: int
    emphasis: list[str]
    box: Box  # the innermost box around it

    @property
    def is_heading(self) -> bool:
        return self.tag in _HEADINGS


@dataclass(slots=True)
class Anchor:
    """A link element, with the index of the block that it is in."""

    href: str
    text: str
    block: int
    nofollow: bool
    box: Box  # the innermost box around it


class Embed(NamedTuple):
    """A picture or a frame, with the index of the block that it is in or comes before."""

    node: LexborNode
    block: int
    box: Box  # the innermost box around it


@dataclass(slots=True)
class Layout:
    """The blocks, boxes, anchors, embeds and table cells of a page."""

    blocks: list[Block] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)  # in document order, outer before inner
    anchors: list[Anchor] = field(default_factory=list)
    embeds: list[Embed] = field(default_factory=list)
    cells: list[tuple[Box, str | None]] = field(default_factory=list)  # with its text, unless it holds blocks


def size_of(text: str) -> int:
    """Return how much a text says, as its UTF-8 length: a Han character is worth about three letters."""
    return len(text.encode(errors="replace"))


def lay_out(body: LexborNode) -> Layout:
    """Return the layout of an element's visible content."""
    return _LayoutBuilder().run(body)


@lru_cache(maxsize=4096)
def name_words(name: str) -> tuple[str, ...]:
    """Return the lower-case words of a class or an id."""
    return tuple(map(str.lower, _NAME_PART.findall(name)))


@lru_cache(maxsize=4096)
def _role_of_name(name: str) -> Role:
    return max(map(_role_of_word, name_words(name)), default=Role.PLAIN)


@lru_cache(maxsize=4096)
def _role_of_word(word: str) -> Role:
    if _MENU_NAME.fullmatch(word):
        return Role.MENU
    return Role.ASIDE if _ASIDE_NAME.fullmatch(word) else Role.PLAIN


def _role(attributes: dict[str, str | None], tag: str) -> tuple[Role, bool]:
    """Return an element's role, and whether it is only a guess."""
    if role := ("role" in attributes and _ROLE_OF_ARIA.get(attributes["role"] or "")) or _ROLE_OF_TAG.get(
        tag
    ):
        return role, False
    if not attributes:
        return _PLAIN, False
    if "hidden" in attributes or ("style" in attributes and HIDING_STYLE.search(attributes["style"] or "")):
        return Role.ASIDE, True
    by_class = _role_of_name(attributes.get("class") or "")
    # Generators make a section's id from its heading, which may well be "Comments" or "File menu".
    if "id" not in attributes or tag in ("section", "dt") or tag in _HEADINGS:
        return by_class, True
    return max(by_class, _role_of_name(attributes["id"] or "")), True


class _LayoutBuilder:
    """The state of one walk over a tree."""

    def __init__(self) -> None:
        self._layout = Layout()
        self._blocks = self._layout.blocks
        # The innermost box. There is always one, since the walk may start in a cell, or inline.
        self._box = Box("root", Role.PLAIN, False, None, 0)
        self._pieces: list[str] = []
        self._emphasis: list[str] = []
        self._link_size = 0
        self._links = 0
        self._link: Anchor | None = None
        self._preformatted = 0

    def run(self, body: LexborNode) -> Layout:
        # No recursion: real pages leave hundreds of elements unclosed.
        ancestors: list[tuple[LexborNode, _Kind | None, int]] = []
        node: LexborNode | None = body
        pieces, kind_of, (text, box, link, embed, line_break, emphasis, invisible) = (
            self._pieces,
            _KINDS.get,
            _Kind,
        )
        has_grid = body.tag == "body" and body.css_first("div[role=row]") is not None
        while True:
            if node is None:
                node, kind, first_piece = ancestors.pop()
                if kind is box:
                    self._leave_box(first_piece)
                elif kind is link:
                    self._link = None
                elif kind is emphasis and (emphasised := "".join(pieces[first_piece:]).strip()):
                    self._emphasis.append(emphasised)
            elif (kind := kind_of(tag := node.tag or "")) is text:
                if pieces or not node.is_empty_text_node:
                    self._add_text(node.text_content or "")
            else:
                if has_grid and tag in ("div", "span"):
                    kind = kind_of(tag := _TAG_OF_ARIA.get(node.attributes.get("role") or "", tag))
                if kind is box:
                    self._enter_box(node, tag)
                elif kind is link:
                    kind = link if self._enter_link(node) else invisible
                elif kind is embed:
                    kind = invisible
                    self._add_embed(node)
                elif kind is line_break:
                    pieces.append("\n")
                if kind is not invisible:
                    ancestors.append((node, kind, len(pieces)))
                    node = node.first_child
                    continue
            if not ancestors:
                self._end_block()
                return self._layout
            node = node.next

    def _add_text(self, text: str) -> None:
        if ("\n" in text or "\t" in text) and not self._preformatted:
            text = text.replace("\n", " ").replace("\t", " ")
        self._pieces.append(text)
        if self._link is not None:
            self._link.text += text
            self._link_size += size_of(text.strip())

    def _add_embed(self, node: LexborNode) -> None:
        self._layout.embeds.append(Embed(node, len(self._blocks), self._box))
        if self._link is not None and not self._link.text.strip():
            self._link.text = f"{node.attributes.get('alt') or ''} "

    def _enter_link(self, node: LexborNode) -> bool:
        """Open a link, and return False if its content is to be skipped."""
        attributes = node.attributes
        if (href := attributes.get("href")) is None:
            return True
        if href.startswith("#") and self._box.tag in _HEADINGS:
            return node.text().strip() not in ("¶", "#", "§")  # it is a heading, not a link
        nofollow = "rel" in attributes and "nofollow" in (attributes["rel"] or "").lower()
        self._link = Anchor(href, attributes.get("alt") or "", len(self._blocks), nofollow, self._box)
        self._layout.anchors.append(self._link)
        self._links += 1
        return True

    def _enter_box(self, node: LexborNode, tag: str) -> None:
        if self._pieces and tag not in _CELLS:
            self._end_block()
        role, is_guessed = _role(attributes := node.attributes, tag)
        self._box = Box(tag, role, is_guessed, self._box, len(self._blocks), 0, node, attributes)
        self._layout.boxes.append(self._box)
        if tag == "pre":
            self._preformatted += 1

    def _leave_box(self, first_piece: int) -> None:
        box, layout = self._box, self._layout
        if (is_cell := box.tag in _CELLS) and box.start == len(self._blocks):
            layout.cells.append((box, "".join(self._pieces[first_piece:])))
            self._pieces.append("\t")  # a plain cell: its row is one block, and it holds none
        else:
            if is_cell:
                layout.cells.append((box, None))
            if self._pieces:
                self._end_block()
            else:
                self._links = 0
        self._box, box.end = box.parent or box, len(self._blocks)
        if box.start == box.end and layout.boxes[-1] is box:
            layout.boxes.pop()  # most boxes hold no text
        if box.tag == "pre":
            self._preformatted -= 1

    def _end_block(self) -> None:
        text = "".join(self._pieces)
        if text := (text if self._preformatted else collapse_spaces(text)).strip():
            size, box = size_of(text), self._box
            self._blocks.append(
                Block(text, box.tag, size, min(size, self._link_size), self._links, self._emphasis, box)
            )
        self._pieces.clear()
        self._emphasis, self._link_size, self._links = [], 0, 0


def collapse_spaces(text: str) -> str:
    """Reduce each run of spaces to one, keeping the ends of lines and cells."""
    if text.isprintable() and "  " not in text:  # of all the kinds of space, only the plain one is printable
        return text
    if "\n" not in text and "\t" not in text:
        return " ".join(text.split())
    rows = ("\t".join(" ".join(cell.split()) for cell in row.split("\t")) for row in text.split("\n"))
    return _BLANK_LINES.sub("\n\n", "\n".join(rows))
