"""The rules that give each block of a page its kind and role, and make a first choice of the main text.

The main text is the box in which prose most outweighs links. Markup only tips the balance, since many sites
name their parts wrongly or not at all.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from enum import IntEnum, auto
from functools import cached_property
from itertools import accumulate

from longline.extract.boilerplate import mark_small_print, role_by_wording
from longline.extract.layout import Block, Box, Layout, Role
from longline.text.dates import find_date

# Sizes are in UTF-8 bytes: three to a Han character, about six to an English word.
SENTENCE_SIZE = 90  # prose, even with no full stop
HEADLINE_SIZE = 24  # a link or heading this long names an article, not a section
LINK_SHARE = 0.6  # of a block: above this it is a link with a few words beside it
LINK_COST = 0.5  # per byte, against 1 for a byte of prose
CORE_SHARE = 0.85  # of the best box's score: an inner box that holds this much is the article itself
CORE_MARGIN = 600  # provided that it leaves out no more prose than a disclaimer's
LIST_RATIO = 3  # a page with this much more in linked headlines than in prose is a list
MASTHEAD_BLOCKS = 8  # a site's menu is looked for among this many first blocks
MIN_MENU_BLOCKS = 5
MIN_TABLE_ROWS = 3  # of three cells or more: a box that holds them is no footer, whatever its class says
LONG_TABLE_ROWS = 10  # a table with so many holds data, even if its cells hold paragraphs
MAX_MENU_PROSE = 3 * SENTENCE_SIZE  # a class named "menu" around more prose than this is likely a mistake
MAX_TEASER_PARAGRAPHS = 2  # with more under its linked headline, a box is an article and not a teaser
MIN_TEASERS = 3  # sibling boxes, each of a linked headline and a summary, that make a list

RUNNING_TEXT = frozenset("p li pre tr dd dt blockquote h2 h3 h4 h5 h6".split())

_SENTENCE_END = re.compile(r"[。！？；，]|[.!?][\"'”’)]?(?:\s|$)")
_PARTS_OF_A_TEXT = frozenset("p li pre tr dd dt h1 h2 h3 h4 h5 h6 ul ol dl table tbody blockquote".split())


class BlockKind(IntEnum):
    """The class of a block, judged by its own text and links."""

    PROSE = auto()
    FRAGMENT = auto()
    HEADLINES = auto()  # links to articles, and the summaries under them
    LINKS = auto()


# Looking a member up on its enum is slow, and these are needed for every block and box.
_PROSE, _FRAGMENT, _HEADLINES, _LINKS = BlockKind
_PLAIN, _CONTENT, _ASIDE, _MENU = Role.PLAIN, Role.CONTENT, Role.ASIDE, Role.MENU


def is_link(block: Block) -> bool:
    """Return whether a block is links with at most a few words beside them."""
    return block.link_size > LINK_SHARE * block.size and block.size - block.link_size < SENTENCE_SIZE


def _kind(block: Block) -> BlockKind:
    if block.link_size and is_link(block):
        is_dated = block.links == 1 and block.link_size < block.size and find_date(block.text) is not None
        return _HEADLINES if is_dated or block.link_size >= HEADLINE_SIZE * (block.links or 1) else _LINKS
    is_prose = block.size >= SENTENCE_SIZE or "\t" in block.text or _SENTENCE_END.search(block.text)
    return _PROSE if is_prose and not block.is_heading else _FRAGMENT


def _score(block: Block, kind: BlockKind, role: Role) -> float:
    """Return a block's part in its box's score: prose adds to it, and links and menus subtract."""
    if role is not _PLAIN or kind is _LINKS or kind is _HEADLINES:
        return -LINK_COST * (block.size if block.size < SENTENCE_SIZE else SENTENCE_SIZE)
    return block.size - block.link_size / 2 if kind is _PROSE else 0.0


class _PrefixSums:
    """Running totals of one value per block, which give the sum over any box at once."""

    def __init__(self, values: Iterable[float]) -> None:
        self._totals = list(accumulate(values, initial=0.0))

    def of_each(self, boxes: list[Box]) -> list[float]:
        totals = self._totals
        return [totals[box.end] - totals[box.start] for box in boxes]

    def __call__(self, box: Box) -> float:
        return self._totals[box.end] - self._totals[box.start]


class BlockRules:
    """Gives each block of a page its kind and role, and chooses the main text from them."""

    def __init__(self, layout: Layout, headline: int | None) -> None:
        self._blocks = layout.blocks
        self.boxes = [box for box in layout.boxes if box.end > box.start]
        self._headline = headline
        self.kinds = [_kind(block) for block in self._blocks]
        self._mark_teasers()
        self._prose = _PrefixSums(
            b.size * (k is _PROSE) for b, k in zip(self._blocks, self.kinds, strict=True)
        )
        landmarks = (box for box in self.boxes if box.role is _CONTENT)
        self._landmark = max(landmarks, key=self._prose, default=None)
        self.roles = self._roles()

    def main_text(self) -> list[int]:
        """Return the indexes of the main text's blocks: an article's, or a list's entries."""
        if not self.boxes:
            return []
        score = _PrefixSums(map(_score, self._blocks, self.kinds, self.roles))
        scores = score.of_each(self.boxes)
        best = self.boxes[scores.index(max(scores))]
        enough = max(CORE_SHARE * score(best), score(best) - CORE_MARGIN)
        rivals = [box for box, its_score in zip(self.boxes, scores, strict=True) if its_score >= enough]
        core = next(
            (box for box in reversed(rivals) if box.tag not in _PARTS_OF_A_TEXT and best.holds(box)), best
        )
        while (
            core.tag in _PARTS_OF_A_TEXT
            and core.parent
            and core.parent.end
            and self._prose(core.parent) == self._prose(core)
        ):
            core = core.parent  # a lone paragraph or table belongs with the short lines beside it
        in_landmark = self._landmark is not None and (self._landmark.holds(core) or score(best) <= 0)
        whole = self._landmark if self._landmark and in_landmark else self.boxes[0]
        listed = [index for index in self._plain(whole) if self.kinds[index] is not _LINKS]
        is_article = score(best) > 0 and not self._is_list(listed, self._prose(core), in_landmark)
        if not is_article:
            return listed
        # Text in the headline's box belongs to the page, however short it is.
        headline_box = self._headline_box
        beside_headline = (
            self._article(headline_box) if headline_box and headline_box.end <= core.start else []
        )
        return sorted({*beside_headline, *self._summary(core), *self._article(core)})

    def rest_of_tables(self, chosen: set[int], core: list[int]) -> set[int]:
        """Return the blocks of each data table that has a chosen row, or several rows in the rules' own choice."""
        tables = [box for box in self.boxes if box.tag == "table"]
        if not tables:
            return set()
        is_row, ruled = ["\t" in block.text for block in self._blocks], set(core)
        rows = _PrefixSums(is_row)
        chosen_rows = _PrefixSums(row and at in chosen for at, row in enumerate(is_row))
        ruled_rows = _PrefixSums(row and at in ruled for at, row in enumerate(is_row))
        found: set[int] = set()
        end = 0
        for box, following in zip(tables, [*tables[1:], None], strict=True):
            is_innermost = following is None or following.start >= box.end
            is_data = 2 * rows(box) >= box.end - box.start or (is_innermost and rows(box) >= LONG_TABLE_ROWS)
            is_wanted = chosen_rows(box) or ruled_rows(box) >= MIN_TABLE_ROWS
            if box.start >= end and rows(box) >= MIN_TABLE_ROWS and is_data and is_wanted:
                found.update(at for at in range(box.start, box.end) if self.roles[at] is _PLAIN)
                end = box.end
        return found

    def other_headlines(self) -> set[int]:
        """Return the indexes of linked headlines and their summaries, if the page's own story stands apart from them."""
        box, headline = self._headline_box, self._headline
        if box is None or headline is None or self._blocks[headline].size < HEADLINE_SIZE:
            return set()
        if _HEADLINES in self.kinds[box.start : box.end]:
            return set()
        return {index for index, kind in enumerate(self.kinds) if kind is _HEADLINES}

    @cached_property
    def _headline_box(self) -> Box | None:
        """Return the smallest box that holds both the headline and some prose."""
        if (headline := self._headline) is None:
            return None
        around = (box for box in reversed(self.boxes) if box.start <= headline < box.end)
        return next((box for box in around if any(self.kinds[i] is _PROSE for i in self._plain(box))), None)

    def _mark_teasers(self) -> None:
        """Count the summaries in a list of linked headlines as headlines, not as prose."""
        headlines = _PrefixSums(kind is _HEADLINES for kind in self.kinds)
        paragraphs = _PrefixSums(kind is _PROSE for kind in self.kinds)
        siblings: defaultdict[tuple[Box | None, str], list[Box]] = defaultdict(list)
        for box, count in zip(self.boxes, headlines.of_each(self.boxes), strict=True):
            if count == 1 and 1 <= paragraphs(box) <= MAX_TEASER_PARAGRAPHS and box.tag != "section":
                kinds = self.kinds[box.start : box.end]
                if kinds.index(_HEADLINES) < kinds.index(_PROSE):
                    siblings[box.parent, box.tag].append(box)
        for box in (box for boxes in siblings.values() if len(boxes) >= MIN_TEASERS for box in boxes):
            for index in range(box.start, box.end):
                if self.kinds[index] is _PROSE:
                    self.kinds[index] = _HEADLINES

    def _roles(self) -> list[Role]:
        """Return each block's role: that of the menu or aside around it, if that is credible."""
        roles = [_PLAIN] * len(self._blocks)
        for box in self.boxes:
            if box.role > _CONTENT and box.role > roles[box.start] and not self._wraps_the_text(box):
                role = _ASIDE if box.is_guessed and self._prose(box) > MAX_MENU_PROSE else box.role
                if role > roles[box.start]:
                    roles[box.start : box.end] = [role] * (box.end - box.start)
        for index, block in enumerate(self._blocks):
            if roles[index] is not _MENU and index != self._headline and (role := role_by_wording(block)):
                roles[index] = max(roles[index], role)
        mark_small_print(self._blocks, self.boxes, self._headline, roles)
        masthead = self._masthead_end(roles)
        roles[:masthead] = [max(role, _ASIDE) for role in roles[:masthead]]
        return roles

    def _masthead_end(self, roles: list[Role]) -> int:
        """Return how many blocks stand above the site's menu, if the page's content comes after that."""
        menus = [at for at, role in enumerate(roles[: MASTHEAD_BLOCKS + MIN_MENU_BLOCKS]) if role is _MENU]
        if len(menus) < MIN_MENU_BLOCKS or (self._headline is not None and self._headline < menus[-1]):
            return 0
        above, below = (
            sum(self._blocks[at].size for at in span if roles[at] is _PLAIN)
            for span in (range(menus[0]), range(menus[-1], len(roles)))
        )
        return menus[0] if above < MAX_MENU_PROSE and (above < below or self._headline is not None) else 0

    def _wraps_the_text(self, box: Box) -> bool:
        """Return whether a box that looks like a menu or an aside really holds the main text.

        Examples are <div class="has-sidebar">, and a page that stays hidden until a script has run.
        """
        if not box.is_guessed:
            return False
        holds_headline = self._headline is not None and box.start <= self._headline < box.end
        holds_landmark = self._landmark is not None and box.holds(self._landmark)
        holds_text = (holds_headline or holds_landmark) and self._prose(box) > 0
        rows = [
            block
            for block in self._blocks[box.start : box.end]
            if not block.links and block.text.count("\t") > 1
        ]
        return holds_text or box.holds(self.boxes[0]) or len(rows) >= MIN_TABLE_ROWS

    def _plain(self, box: Box) -> list[int]:
        return [index for index in range(box.start, box.end) if self.roles[index] is _PLAIN]

    def _is_list(self, listed: list[int], prose: float, in_landmark: bool) -> bool:
        has_headline = self._headline is not None and self._blocks[self._headline].size >= HEADLINE_SIZE
        headline_box = self._headline_box
        stands_apart = (
            headline_box is not None and _HEADLINES not in self.kinds[headline_box.start : headline_box.end]
        )
        if (has_headline or stands_apart) and not in_landmark:
            return False  # a short notice beside the site's other headlines
        return sum(self._blocks[i].size for i in listed if self.kinds[i] is _HEADLINES) > LIST_RATIO * prose

    def _summary(self, core: Box) -> list[int]:
        """Return the index of a summary between the headline and the article's box, if there is one."""
        if self._headline is None or core.start == 0 or self._headline >= core.start - 1:
            return []
        last = core.start - 1
        is_summary = self.kinds[last] is _PROSE and self._blocks[last].size >= SENTENCE_SIZE
        return [last] if is_summary and self.roles[last] is _PLAIN and not self._blocks[last].links else []

    def _article(self, core: Box) -> list[int]:
        """Return the indexes of the blocks in `core` that belong to the article."""
        prose = [index for index in self._plain(core) if self.kinds[index] is _PROSE]

        def belongs(index: int) -> bool:
            block, kind = self._blocks[index], self.kinds[index]
            is_enclosed = prose[0] < index < prose[-1]
            if self.roles[index] is not _PLAIN:
                # An aside between the article's paragraphs is a boxed note.
                return is_enclosed and kind is _PROSE and self.roles[index] is _ASIDE
            if kind in (_PROSE, _FRAGMENT) or block.is_heading:
                return True
            if "\t" in block.text and block.text.count("\t") >= block.links:
                return True  # a table row in which some cells are links
            return kind is _HEADLINES and is_enclosed

        return list(filter(belongs, range(core.start, core.end)))
