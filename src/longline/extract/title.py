"""The choice of a page's own title, not its site's or its column's, and of the block that shows it."""

import re
from functools import cached_property
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser

from longline.extract.headline import COLUMN_NAME, NAMES_A_SITE, find_headline
from longline.extract.layout import Block, Layout, size_of
from longline.extract.metadata import Metadata

MAX_TITLE_LENGTH = 300  # characters
MAX_NAME_SIZE = 30  # bytes: a column's name is shorter
MIN_SHARED_WORDS = 0.4  # of a heading's words: with this many in <title>, the two word one title
MAX_HEADINGS = 10  # that are compared with <title>

_SEPARATOR = re.compile(r"\s+[-–—·•:»>/]+\s+|\s*[|｜]\s*|(?<=[^\x00-\x7f])[_—-]+|[_—-]+(?=[^\x00-\x7f])")
_WORD = re.compile(r"[^\W_\u3400-\u9fff]+")
_HAN_PAIR = re.compile(r"(?=([\u3400-\u9fff]{2}))")
_TOOL = re.compile(r"\s*(?:\[\D{1,12}\]|\(\w+\.[a-z.]+\).{0,6})")  # "[edit]", "(example.com)"
_SHORT_NAME = re.compile(r"[\u3400-\u9fff]{2,6}")  # more often a column's than an article's
_NOT_A_LETTER = re.compile(r"[\W_]+")
_HOME = re.compile(r"(?:https?://[^/]+)?/(?:(?:index|default)\.\w+)?|https?://[^/]+")


def choose_title(
    tab_title: str, metadata: Metadata, layout: Layout, tree: LexborHTMLParser, url: str
) -> tuple[str, int | None]:
    """Return a page's title, and the index of the block that is its headline, if any is."""
    blocks, names = layout.blocks, _SiteNames(metadata, layout, url)
    tab_title = tab_title[: 4 * MAX_TITLE_LENGTH]
    headings = {index: block.text for index, block in enumerate(blocks) if block.tag == "h1"}
    own = [
        text
        for index, text in list(headings.items())[:MAX_HEADINGS]
        if len(text) <= MAX_TITLE_LENGTH
        and not names.is_site(text)
        and (len(headings) < 3 or not blocks[index].links)
    ]
    shown = _part_shown_as_heading(tab_title, blocks, names)
    title = (
        metadata.first("articletitle")
        or (shown.text if shown and shown.is_heading and not names.is_generic(shown.text) else "")
        or _reworded_heading(tab_title, metadata, own, names)
        or (shown.text if shown else "")
        or _social_title(tab_title, metadata, names)
        or names.without_site(tab_title)
        or next(iter(headings.values()), "")
    )
    title = " ".join(title.split())
    headline = _block_of(title, blocks)
    is_heading = headline is not None and blocks[headline].is_heading
    if names.is_generic(title):
        declared = (names.without_site(each) for each in metadata.all("og:title", "ld:headline"))
        if better := next((each for each in declared if not names.is_generic(each)), ""):
            title, headline = better, _block_of(better, blocks)
        elif found := find_headline(blocks, tree, names.is_generic, needs_byline=bool(_HOME.fullmatch(url))):
            return found
        elif names.is_site(title) and own:
            title = max(own, key=len)
            headline = _block_of(title, blocks)
    elif title not in metadata.all("articletitle"):
        is_unshown = headline is None or blocks[headline].links > 0
        is_name = _SHORT_NAME.fullmatch(title) is not None
        if ((is_name or is_unshown) and not is_heading) or names.is_linked(title):
            needs_byline = not (is_name and is_unshown) or bool(_HOME.fullmatch(url))
            found = find_headline(blocks, tree, names.is_generic, needs_byline)
            is_fuller = found and (not is_name or len(found[0]) > len(title) + 2)
            if found and is_fuller and _shared(found[0], title) < 1 - MIN_SHARED_WORDS:
                return found
            headline = found[1] if found and headline is None else headline
    return title, next(iter(headings), None) if headline is None else headline


class _SiteNames:
    """Tells the names of a site and of its columns from the title of one of its pages."""

    def __init__(self, metadata: Metadata, layout: Layout, url: str) -> None:
        self._layout, self._url = layout, url
        self._declared = set(
            map(_letters, metadata.all("sitename", "og:site_name", "application-name", "ld:site"))
        )
        self._columns = metadata.all("columnname", "article:section")
        host = url.partition("//")[2].partition("/")[0].removeprefix("www.").replace("-", "")
        self._declared.update([host.replace(".", ""), *host.split(".")[:-1]])
        self._is_generic: dict[str, bool] = {}

    @cached_property
    def _logos(self) -> set[str]:
        """Return the texts of the first links, where they lead to a front page."""
        return {_letters(each.text) for each in self._layout.anchors[:8] if _HOME.fullmatch(each.href)}

    def is_site(self, text: str) -> bool:
        letters = _letters(text)
        return letters in self._declared or letters in self._logos or bool(NAMES_A_SITE.fullmatch(text))

    def is_generic(self, title: str) -> bool:
        """Return whether a title names only the site or its columns."""
        if title not in self._is_generic:
            self._is_generic[title] = self._has_only_names(title)
        return self._is_generic[title]

    def _has_only_names(self, title: str) -> bool:
        return all(
            not part or part in self._columns or COLUMN_NAME.fullmatch(part) or self.is_site(part)
            for parts in _SEPARATOR.split(title)
            for part in ([parts] if parts.isascii() else parts.split())
        )

    def is_linked(self, title: str) -> bool:
        """Return whether a short title is the text of a link to another page, as a column's name is."""
        if size_of(title) > MAX_NAME_SIZE:
            return False
        targets = [each.href for each in self._layout.anchors if each.text.strip() == title]
        try:
            return bool(targets) and not any(
                urljoin(self._url, href).partition("#")[0].rstrip("/") == self._url.rstrip("/")
                for href in targets
            )
        except ValueError:
            return False

    def without_site(self, title: str) -> str:
        """Return a title without the site's name at either end."""
        cuts = list(_SEPARATOR.finditer(title))
        for cut, following in zip(cuts, [*cuts[1:], None], strict=False):
            part = title[cut.end() : following.start() if following else None]
            is_set_off = "|" in cut[0] and not following and len(part) < cut.start()
            if cut.start() and (self.is_site(part) or is_set_off):
                return title[: cut.start()]
        if cuts and self.is_site(title[: cuts[0].start()]):
            return title[cuts[0].end() :] or title
        return title


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", text.lower()).removeprefix("the")


def _block_of(title: str, blocks: list[Block]) -> int | None:
    """Return the index of the block that best shows a title."""
    first = title[:1]
    shown = [i for i, block in enumerate(blocks) if block.text[0] == first and _shows(block, title)]
    return min(
        shown,
        key=lambda i: (blocks[i].tag != "h1", not blocks[i].is_heading, blocks[i].link_size > 0),
        default=None,
    )


def _shows(block: Block, title: str) -> bool:
    return len(title) >= len(block.text) > len(title) / 3 and title.startswith(block.text.replace("\n", " "))


def _part_shown_as_heading(tab_title: str, blocks: list[Block], names: _SiteNames) -> Block | None:
    """Return the block whose text `tab_title` holds, if the rest is set off like a site's name."""
    fitting = []
    for heading in (block for block in blocks if block.text in tab_title):
        before, _, after = tab_title.partition(heading.text)
        is_logo = heading.link_size > 0 or not heading.is_heading or NAMES_A_SITE.fullmatch(heading.text)
        others = _SEPARATOR.split(before) + _SEPARATOR.split(after)
        is_longest = len(heading.text) >= max(map(len, others))
        opens = not before and _SEPARATOR.match(tab_title, len(heading.text))
        closes = not after and _SEPARATOR.split(before)[-1] == ""
        is_longest |= bool(NAMES_A_SITE.fullmatch(others[-1])) and not NAMES_A_SITE.fullmatch(heading.text)
        if (opens and (is_longest or not is_logo)) or (closes and is_longest and not is_logo):
            fitting.append(heading)
    fitting = [block for block in fitting if not names.is_generic(block.text)] or fitting
    if [block.tag for block in fitting if block.is_heading] == ["h1", "h2"]:
        return next(block for block in fitting if block.tag == "h2")  # the site's name comes first on a page
    return max(fitting, key=lambda block: (len(block.text), block.is_heading), default=None)


def _reworded_heading(tab_title: str, metadata: Metadata, headings: list[str], names: _SiteNames) -> str:
    """Return the main heading that says what <title> does, in the words that readers see."""
    declared = " ".join([tab_title, *metadata.all("og:title", "ld:headline")])
    best = max(headings, key=lambda text: _shared(text, declared) * len(text) ** 0.5, default="")
    if not best or _shared(best, declared) < MIN_SHARED_WORDS or COLUMN_NAME.fullmatch(best):
        return ""
    # A word or two out of a longer title say less than it does.
    is_excerpt = len(best) < len(names.without_site(tab_title)) / 2 and best in tab_title
    parts = _SEPARATOR.split(tab_title)
    if parts[0] and best.startswith(parts[0]) and _TOOL.fullmatch(best, len(parts[0])):
        return parts[0]
    if best in parts[1:] and len(best) < 2 * len(parts[0]) and not names.is_generic(parts[0]):
        return ""  # a column's or a site's name follows the title
    return "" if is_excerpt and best != parts[0] else best


def _shared(text: str, other: str) -> float:
    """Return the share of a text's words that are in another."""
    words = _stems(text)
    return len(words & _stems(other)) / (len(words) or 1)


def _stems(text: str) -> set[str]:
    """Return the first five letters of each word, and each pair of Han characters."""
    return {word[:5] for word in _WORD.findall(text.lower())} | set(_HAN_PAIR.findall(text))


def _social_title(tab_title: str, metadata: Metadata, names: _SiteNames) -> str:
    title = metadata.first("og:title", "ld:headline")
    is_part = tab_title.startswith(title) and len(title) > len(tab_title) / 3
    return names.without_site(title) if is_part or not tab_title else ""
