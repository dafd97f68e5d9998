"""Telling from a page's markup that it holds something back until its scripts run.

A wrong yes costs one visit with the browser, which is remembered, and a wrong no loses a list. But most sites
load some script on every page, so that alone is no evidence.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from selectolax.lexbor import LexborNode

from longline.extract.controls import (
    MAX_LABEL_LENGTH,
    is_load_more,
    is_next_page,
    is_onward,
    is_query_button,
    label_of,
    names_a_pager,
    page_number,
)
from longline.extract.forms import is_shown, next_page_request, visible_fields
from longline.extract.layout import Role
from longline.extract.lists import HEADLINE_BYTES, MIN_ENTRIES, dated_items, headline_items
from longline.extract.parsed_page import ParsedPage
from longline.model import Page, PageKind, ScriptNeed
from longline.text.dates import find_date

MAX_SHELL_LENGTH = 200  # characters: a page with no more text may be only a shell for scripts or frames
MAX_SHELL_LINKS = 2  # a page with more links than this shows something without its scripts
MAX_SPLASH_LENGTH = 12  # characters, as in 正在加载，请稍候
NOTICE_BYTES = 300  # of prose: an undated page with less may be only the frame around its content
ESSAY_BYTES = 2000  # of prose: with more, whatever scripts add is beside the point
MAX_ROW_LENGTH = 200  # characters in a list's row
MAX_READ_SCRIPT = 20_000  # characters: a longer one is a bundle, and counts as a script's file does
MAX_CONTROLS = 500  # that are looked at in one page

# Each opens with a literal, which makes a search many times faster.
_ASKS_SERVER = [
    re.compile(pattern)
    for pattern in (
        r"fetch\((?<!\wfetch.)",
        "XMLHttpRequest",
        r"\.(?:ajax\(|load\(['\"]|(?<=\$.)(?:get|post|getJSON)\()",
        "axios",
        r"ajax(?<!\wajax)\s*:",
        r"url(?<!\wurl)\s*:",
    )
]
_BUILDS_PAGE = re.compile(
    r"innerHTML|createElement|document\.write\(|textContent|innerText|insertAdjacent"
    r"|\.(?:html|append)\(|new Vue|createApp|import\b"
)
_WATCHES_SCROLL = re.compile(r"scroll|IntersectionObserver|flow\.load|dropload|infinite", re.IGNORECASE)
_BYSTANDER = re.compile(
    r"hm\.(?:baidu|js)|cnzz|51\.la|google|gtag|analytics|tongji|matomo|piwik|share|conac|jiucuo|doubleclick|adsby|html5shiv"
    r"|respond|modernizr|bootstrap|swiper|superslide|popper|(?:^|/)jquery[-.\d]*(?:slim\.)?(?:min\.)?js",
    re.IGNORECASE,
)
_WAITING = re.compile(
    r"\W*(?:(?:数据|页面|内容)?(?:正在)?(?:努力|拼命)?(?:加[载載]|[载載]入)中?.{0,6}|(?:please wait|loading)\b.{0,12})\W*",
    re.IGNORECASE,
)
_TEMPLATES = "[v-for], [ng-repeat], [x-for], [v-html], [v-cloak], [ng-view], [ui-view], router-view, app-root, [hx-get]"
_HOLES = (
    ":is(div, ul, ol, dl, section, main, article, table):is([id], [class]):blank, "
    "tbody:blank, ul[id]:not(:has(li)), table[id]:not(:has(td))"
)
_LIST_NAME = re.compile(
    r"list|table|tbody|grid|news|notice|result|rows|records|(?<![a-z])data", re.IGNORECASE
)
_CONTENT_NAME = re.compile(
    rf"{_LIST_NAME.pattern}|^(?:app|root|__n\w+)\b|main|content|article|detail|view|body|text|zoom",
    re.IGNORECASE,
)
_ORNAMENT_NAME = re.compile(
    r"suggest|search|complete|menu|nav|drop|cart|comment|share|social|relat|recom|foot|head|banner|slide|swiper|dots?\b|tip|"
    r"modal|dialog|popup|mask|overlay|clear|line\b|icon|(?<![a-z])ads?(?![a-z])|bg\b|shadow|border|spac|toc\b|map\b|weather|lang",
    re.IGNORECASE,
)
_SCRIPTED_CONTROLS = (
    'a:not([href]), a[href=""], a[href^="#"], a[href^="javascript" i], button, input[type=button], input[type=submit], '
    "[onclick], [role=button], [data-page], :is(div, span, li, p):is([id], [class*=more i], [class*=next i])"
)
_PAGER_BOXES = ":is(div, ul, nav, span, p):is([class*=pag i], [id*=pag i], [class*=fenye], [id*=fenye])"
_DISABLED = re.compile(r"disabled?|inactive|no-?(?:next|more)", re.IGNORECASE)
_LAST_PAGE = re.compile(
    r"共\s*1\s*[页頁]|(?<![\d/])(?:1\s*/\s*1(?![\d/])|(\d+)\s*/\s*\1(?![\d/]).{0,30}[页頁])|page (\d+) of \2\b",
    re.IGNORECASE,
)
_WRITES_PAGER = re.compile(
    r"\A\s*[\w.]*(?:pag(?:e(?!view|track|load)|ing|inat)|fenye)\w*\(\s*['\"]?\d", re.IGNORECASE
)
# A list's first rows as a script's data, or the root of an app that the server has drawn once.
_SCRIPTS_OWN = "datastore, #__next, #__nuxt, [data-reactroot], [data-server-rendered]"
_CLICKABLE_ROWS = (
    ":is(li, tr, div, dd, a, span, td):is([onclick], [data-id], [href^=javascript], [style*=pointer])"
)


def script_need(parsed: ParsedPage, page: Page, is_built: bool) -> ScriptNeed | None:
    """Return what a page holds back from a reader who runs no script, if it seems to hold back anything.

    In a page that `is_built`, scripts have run, so only its controls may still hold something back.
    """
    figures = sum(row.size for row in parsed.data_rows) if parsed.prose_size >= ESSAY_BYTES else 0
    is_essay = parsed.prose_size - figures >= max(ESSAY_BYTES, figures)
    if is_essay and not page.items and page.kind is not PageKind.LIST:
        return None
    if page.kind is PageKind.LIST and parsed.forms and next_page_request(parsed.forms):
        return None if any(link.turns_page for link in page.links) else ScriptNeed.POSTBACK
    if parsed.tree.css_first("script") is None:
        return None
    evidence = _Evidence(parsed, page)
    if not is_built and (lack := evidence.missing_content()):
        return lack
    if evidence.is_notice:
        return None
    if evidence.has_rows_without_links():
        return ScriptNeed.ROWS
    if evidence.has_entries:
        return ScriptNeed.PAGER if evidence.has_scripted_pager() else None
    return ScriptNeed.QUERY if evidence.has_scripted_query() else None


class _Evidence:
    """The signs, in one page, of content that only its scripts can bring."""

    def __init__(self, parsed: ParsedPage, page: Page) -> None:
        self._parsed, self._page, self._tree = parsed, page, parsed.tree
        self._inline = "\n".join(each for each in parsed.inline_scripts if len(each) <= MAX_READ_SCRIPT)
        self._asks_server = any(each.search(self._inline) for each in _ASKS_SERVER)
        self._has_own_scripts = any(len(each) > MAX_READ_SCRIPT for each in parsed.inline_scripts) or any(
            not _BYSTANDER.search(node.attributes.get("src") or "") for node in self._tree.css("script[src]")
        )
        self._may_build = (
            self._has_own_scripts or self._asks_server or bool(_BUILDS_PAGE.search(self._inline))
        )
        entries = (
            page.items
            or dated_items(page.links)
            or (headline_items(page.links) if page.kind is PageKind.LIST else [])
        )
        self.has_entries = len(entries) >= MIN_ENTRIES or len(parsed.data_rows) >= MIN_ENTRIES
        self._dated_rows = self._count_dated_rows()
        self.is_notice = (
            page.kind is PageKind.PAGE
            and page.document.date is not None
            and parsed.headline is not None
            and max(self._dated_rows, len(parsed.data_rows)) < MIN_ENTRIES
            and (
                parsed.prose_size > 0
                or any(each.block in parsed.body for each in parsed.layout.embeds)
                or any(link.in_body for link in page.links)
            )
        )

    def _count_dated_rows(self) -> int:
        """Count the short lines with a date and no link, as a list has whose rows are opened by a script."""
        layout, roles = self._parsed.layout, self._parsed.split.roles
        linked = {
            anchor.block for anchor in layout.anchors if not anchor.href.startswith(("#", "javascript"))
        }
        return sum(
            len(block.text) <= MAX_ROW_LENGTH
            and roles[at] is Role.PLAIN
            and linked.isdisjoint((at - 1, at, at + 1))
            and find_date(block.text) is not None
            for at, block in enumerate(layout.blocks)
        )

    def missing_content(self) -> ScriptNeed | None:
        """Return APP or CONTENT if the page has a place that its scripts are to fill."""
        parsed, page = self._parsed, self._page
        if not self._may_build:
            return None
        shown = [block.text for block in parsed.layout.blocks if block.tag != "noscript"]
        length, holes = sum(map(len, shown)), list(self._holes())
        is_waiting = any(map(_WAITING.fullmatch, shown)) or self._tree.css_first(_TEMPLATES) is not None
        is_named = self._asks_server or bool(_BUILDS_PAGE.search(self._inline))
        has_place = is_waiting or any(
            _CONTENT_NAME.search(name) or (is_named and self._is_mentioned(node)) for node, name in holes
        )
        if (
            length <= MAX_SHELL_LENGTH
            and len(page.links) <= MAX_SHELL_LINKS
            and not (self.is_notice and page.links)
        ):
            is_blank = length <= MAX_SPLASH_LENGTH and (holes or not length) and not parsed.layout.embeds
            if is_blank or (has_place and not self.is_notice):
                return ScriptNeed.APP if is_blank or not page.links else ScriptNeed.CONTENT
        has_routes = "#" in parsed.url or self._tree.css_first('a[href^="#/"], a[href^="#!/"]') is not None
        if has_routes and (has_place or holes):
            return ScriptNeed.CONTENT
        is_bare = not self.has_entries and parsed.prose_size < NOTICE_BYTES
        if self.is_notice:
            bodies = (node for node, name in holes if _CONTENT_NAME.search(name))
            is_asked_for = is_bare and self._asks_server and any(map(self._is_mentioned, bodies))
            return ScriptNeed.CONTENT if is_asked_for else None
        if is_bare and (has_place or any(self._awaits_script(node) for node, _ in holes)):
            return ScriptNeed.CONTENT
        lists = [
            node for node, name in holes if node.tag in ("ul", "tbody", "table") or _LIST_NAME.search(name)
        ]
        if self._asks_server and any(map(self._is_mentioned, lists)):
            return ScriptNeed.CONTENT
        is_addressed = any(node.id or node.tag == "tbody" for node in lists) and self._has_own_scripts
        return ScriptNeed.CONTENT if is_addressed or self._tree.css_first("[v-for], [ng-repeat]") else None

    def _holes(self) -> Iterator[tuple[LexborNode, str]]:
        """Yield the empty containers that are no ornaments, each with its id and class."""
        for node in self._tree.css(_HOLES)[:MAX_CONTROLS]:
            name = _names(node.parent if node.tag == "tbody" and not node.id and node.parent else node)
            if not (_is_ornament(name) or _is_in_menu(node)):
                yield node, name

    def _awaits_script(self, hole: LexborNode) -> bool:
        """Return whether an empty element has an id, and its own script beside it or a list's tag."""
        if not hole.id:
            return False
        after = hole.next.next if hole.next and hole.next.is_empty_text_node else hole.next
        source = after.attributes.get("src") if after and after.tag == "script" else None
        return bool(source and not _BYSTANDER.search(source)) or (hole.tag == "ul" and self._asks_server)

    def _is_mentioned(self, node: LexborNode) -> bool:
        """Return whether an inline script names an element by its id or class."""
        names = _names(node).split() or [node.tag or ""]
        # A pattern that opens with the name is found far faster than one that first looks behind.
        present = (re.escape(name) for name in names if name in self._inline)
        return any(re.search(rf"{name}(?<![\w-]{name})(?![\w-])", self._inline) for name in present)

    def has_rows_without_links(self) -> bool:
        """Return whether the page lists dated headlines that only a script can open."""
        if self._dated_rows < MIN_ENTRIES or len(dated_items(self._page.links)) >= self._dated_rows:
            return False
        rows = self._tree.css(_CLICKABLE_ROWS)[:MAX_CONTROLS]
        return sum(len(row.text(strip=True).encode()) >= HEADLINE_BYTES / 2 for row in rows) >= MIN_ENTRIES

    def has_scripted_pager(self) -> bool:
        """Return whether the page's list goes on by a control that is no link, or by scrolling."""
        if any(link.turns_page for link in self._page.links):
            return False
        if any(_LAST_PAGE.search(block.text) for block in self._parsed.layout.blocks):
            return False
        for node in self._tree.css(_SCRIPTED_CONTROLS)[:MAX_CONTROLS]:
            if len(label := label_of(node)) > MAX_LABEL_LENGTH or _is_disabled(node):
                continue
            if is_next_page(label) or is_load_more(label):
                return True
            if (is_onward(label) or page_number(label) == 2) and _is_in_pager(node):
                return True
        for options in (select.css("option") for select in self._tree.css("select")):
            if len(options) > 1 and all(
                each.text(strip=True).strip("第页頁年").isdigit() for each in options[1:]
            ):
                return True
        if not (self._page.items or self._parsed.data_rows):
            return False
        is_scripts_own = self._page.kind is PageKind.LIST and self._tree.css_first(_SCRIPTS_OWN) is not None
        if self._has_own_scripts and (
            is_scripts_own or any(map(_WRITES_PAGER.match, self._parsed.inline_scripts))
        ):
            return True
        boxes = (node for node in self._tree.css(_PAGER_BOXES)[:MAX_CONTROLS] if names_a_pager(_names(node)))
        if self._may_build and any(
            not (node.text(strip=True) or _is_ornament(_names(node))) for node in boxes
        ):
            return True
        is_waiting = any(_WAITING.fullmatch(block.text) for block in self._parsed.layout.blocks)
        return (self._asks_server and bool(_WATCHES_SCROLL.search(self._inline))) or (
            self._may_build
            and (is_waiting or self._tree.css_first("[class*=infinite i], [id*=sentinel i]") is not None)
        )

    def has_scripted_query(self) -> bool:
        """Return whether the page is little more than a query form that a script sends."""
        if not self._may_build or self._parsed.prose_size >= NOTICE_BYTES or self._parsed.data_rows:
            return False
        for button in self._tree.css(_SCRIPTED_CONTROLS)[:MAX_CONTROLS]:
            if len(label := label_of(button)) <= MAX_LABEL_LENGTH and not _is_in_menu(button):
                around = (each.css("input, select, textarea") for each in _ancestors(button, 3))
                if is_query_button(label, visible_fields(next(filter(None, around), []))) and is_shown(
                    button
                ):
                    return True
        return False


@lru_cache(maxsize=4096)
def _is_ornament(name: str) -> bool:
    return _ORNAMENT_NAME.search(name) is not None


def _names(node: LexborNode) -> str:
    return f"{node.id or ''} {node.attributes.get('class') or ''}".strip()


def _ancestors(node: LexborNode, limit: int) -> Iterator[LexborNode]:
    for _ in range(limit):
        if (parent := node.parent) is None or not parent.is_element_node:
            return
        yield (node := parent)


def _is_in_menu(node: LexborNode) -> bool:
    return any(each.tag in ("nav", "header", "footer") for each in _ancestors(node, 8))


def _is_in_pager(node: LexborNode) -> bool:
    return any(names_a_pager(_names(each)) for each in (node, *_ancestors(node, 3)))


def _is_disabled(node: LexborNode) -> bool:
    return "disabled" in node.attributes or any(
        _DISABLED.search(_names(each)) for each in (node, *_ancestors(node, 1))
    )
