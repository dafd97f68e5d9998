"""The day on which a page was published, from what it declares and from the dates that it shows."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta, timezone
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from longline.extract.byline import MAX_LINE_LENGTH
from longline.extract.date_labels import Label, credits_someone, is_only_a_label, label_of
from longline.extract.headline import COLUMN_NAME
from longline.extract.layout import Block, Layout, Role
from longline.extract.main_text import PageSplit
from longline.extract.metadata import Metadata
from longline.text.dates import date_in_url, find_date

REACH_BELOW = 24  # blocks under the headline: a forum shows its poster's profile first
REACH_ABOVE = 3  # blocks over the headline, for a date with no label
REACH_OF_LABELS = 30  # blocks over the headline or past the text's end, for a date with a label
NEAR = 6  # blocks between a date and what it belongs to
MAX_PARAGRAPHS_ABOVE = 1  # a summary may stand between the headline and its date
MAX_BYLINE_DATES = 2  # with more different dates under the headline, the page is a list or a timetable
MAX_TIMES = 40  # <time> elements that are read
LINKED_HEADLINE_SIZE = 24  # bytes: a link this long names another page

_DATE_METAS = (
    "pubdate article:published_time ld:datepublished publishdate publish_date publish-date "
    "publishtime published_time og:published_time og:article:published_time og:release_date firstpublishedtime "
    "originalpublicationdate apub:time parsely-pub-date sailthru.date dc.date.issued dcterms.issued "
    "citation_publication_date citation_date ld:datecreated"
).split()
_VAGUE_METAS = "ld:pagepublished dcterms.created dc.date.created dc.date dcterms.date date".split()
_MICRODATA = "time[pubdate], time.published, [itemprop~=datePublished], [itemprop~=dateCreated]"
_MARKS = frozenset(("datePublished", "dateCreated", "published"))
_UNDATED_TYPES = frozenset(("CollectionPage", "Product", "product"))
_FRONT_PAGE = re.compile(r"https?://[^/]+/?(?:(?:index|default)\.\w+)?")
_YEAR = re.compile(r"[12１２][09０９]\d\d|年")
_CLOCK = re.compile(r"星期|农历|農曆|欢迎|歡迎|天气|[Ww]elcome")
_WEEKDAY = re.compile(r"day\b")
_EVENT = re.compile(r"地\s*[点點]|\b(?:venue|location|where)\s*:", re.IGNORECASE)
_SIGNER = re.compile(
    r"(?:[局厅廳部委会會办辦室处處院所站队隊署府司校科]|中心|集[团團]|[银銀]行|大[学學]|海[关關])\s*(?:[(（].{1,4}[)）]\s*)?$"
)
_WECHAT_TIME = re.compile(
    r"""(?:var ct|var (?:oriC|c)reate_?[tT]ime|create_time)\s*[=:]\s*(?:\w+\()?["']?(\d{10}\b|\d{4}-\d\d-\d\d)"""
)
_CHINA = timezone(timedelta(hours=8))


class _Shown(NamedTuple):
    """A date in the text of a page."""

    day: date
    label: Label
    block: int
    beside: str  # the rest of its line


class Dateline:
    """Finds the day of publication of one page."""

    def __init__(
        self,
        tree: LexborHTMLParser,
        metadata: Metadata,
        layout: Layout,
        split: PageSplit,
        headline: int | None,
        latest: date,
    ) -> None:
        """A date after `latest` is passed over, since it is something else, such as a deadline or a sailing."""
        self._tree, self._metadata, self._blocks, self._split = tree, metadata, layout.blocks, split
        self._headline, self._latest = headline, latest
        self._top = split.start if headline is None else headline
        self._times: dict[str, str] = {}
        self._shown: dict[int, list[_Shown]] = {}

    def day(self, url: str, source: str) -> date | None:
        """Return the day of publication, if the page gives evidence of one. `source` is its markup."""
        if declared := self._first(_parsed(self._metadata.all(*_DATE_METAS))):
            # Sites declare the day on which they were rebuilt, or the day in UTC. Nothing is shown before it is published.
            shown = (each for each in self._opening(NEAR) if self._is_surely_published(each))
            return min(declared, self._first(each.day for each in shown) or declared)
        return self._first(self._undeclared(url, source))

    def _first(self, days: Iterable[date]) -> date | None:
        return next((day for day in days if day <= self._latest), None)

    def _is_surely_published(self, shown: _Shown) -> bool:
        is_alone = shown.label is Label.NONE and shown.block > self._top and not shown.beside.strip()
        return shown.label is Label.PUBLISHED or is_alone

    def _undeclared(self, url: str, source: str) -> Iterator[date]:
        """Yield the candidates for a page whose head does not say, the most trustworthy first."""
        yield from self._marked_up()
        yield from _wechat_date(source)
        opening = self._opening(REACH_BELOW)
        yield from _labelled(opening, Label.PUBLISHED)
        yield from self._labelled_further_off(Label.PUBLISHED)
        if _FRONT_PAGE.fullmatch(url):
            opening = [each for each in opening if 0 < each.block - self._top < REACH_ABOVE]
        elif _UNDATED_TYPES.isdisjoint(self._metadata.all("ld:type", "og:type")):
            yield from _parsed(self._metadata.all(*_VAGUE_METAS))
        yield from _labelled(opening, Label.PLAIN)
        yield from _labelled(opening, Label.NONE)
        if day := date_in_url(url):
            yield day
        yield from _labelled(opening, Label.ISSUED)
        yield from self._labelled_further_off(Label.ISSUED)
        yield from self._signed()
        if not _FRONT_PAGE.fullmatch(url):
            yield from self._by_the_text()
        yield from _labelled(opening, Label.UPDATED)

    def _marked_up(self) -> Iterator[date]:
        """Yield the date in microdata, and note what the page's <time> elements stand for."""
        nodes = self._tree.css(f"time[datetime], {_MICRODATA}")[:MAX_TIMES]
        marked = []
        for node in nodes:
            attributes, text = node.attributes, " ".join(node.text().split())
            value = attributes.get("datetime") or attributes.get("content") or text
            names = f"{attributes.get('itemprop')} {attributes.get('class')}".split()
            if "pubdate" in attributes or not _MARKS.isdisjoint(names):
                marked.append((value, text))
            if len(text) > 3 and not find_date(text) and (found := find_date(value)):
                self._times.setdefault(text, found[0].isoformat())  # "3 days ago", "03/01/2017"
        if marked and not self._lists_others(marked[0][1]):
            yield from _parsed([marked[0][0]])

    def _lists_others(self, text: str) -> bool:
        """Return whether the first block that holds `text` is an entry in a list of other pages."""
        holders = (index for index, block in enumerate(self._blocks) if text in block.text)
        return bool(text) and (index := next(holders, None)) is not None and self._is_entry(index)

    def _opening(self, reach: int) -> list[_Shown]:
        """Return the dates between the headline and the text, then those just over the headline."""
        below: list[_Shown] = []
        paragraphs = 0
        for index in range(self._top, min(self._top + reach, len(self._blocks))):
            text = self._blocks[index].text
            is_paragraph = len(text) > MAX_LINE_LENGTH or "。" in text
            paragraphs += is_paragraph
            if paragraphs > MAX_PARAGRAPHS_ABOVE or (is_paragraph and below):
                break
            below += (each for each in self._dates_in(index) if self._is_own(each, paragraphs > 0))
        if len({each.day for each in below if each.label is Label.NONE}) > MAX_BYLINE_DATES:
            below = [each for each in below if each.label is not Label.NONE or self._is_post(each)]
        above = (
            each
            for index in range(self._top - 1, max(-1, self._top - 1 - REACH_ABOVE), -1)
            for each in self._dates_in(index)
        )
        return below + [each for each in above if self._is_own(each, False) and not self._is_clock(each)]

    def _is_post(self, shown: _Shown) -> bool:
        """Return whether a date has a time and no row or item around it, as that of a forum's post does."""
        return bool(re.search(r"\d:\d\d", shown.beside)) and self._blocks[shown.block].tag not in ("tr", "li")

    def _is_own(self, shown: _Shown, is_past_prose: bool) -> bool:
        """Return whether a date near the headline can be the page's own."""
        block = self._blocks[shown.block]
        if shown.label is Label.OTHER or (shown.block == self._headline and "\n" not in block.text):
            return False
        if shown.label is Label.NONE:
            is_worded = sum(map(str.isalpha, shown.beside)) > 3 or "\t" in shown.beside.strip(" ")
            is_worded = is_worded and not credits_someone(shown.beside)
            if (
                is_worded
                and (block.is_heading or block.tag in ("li", "tr") or _is_link(block))
                and not (_WEEKDAY.search(shown.beside) or self._is_post(shown))
            ):
                return False
        if shown.label in (Label.NONE, Label.PLAIN) and not credits_someone(shown.beside):
            following = self._blocks[shown.block : shown.block + 2]
            if any(_EVENT.search(each.text[:MAX_LINE_LENGTH]) for each in following):
                return False
            if is_past_prose and not block.text.isascii() and "年" in block.text:
                return False  # an event's date or a signature, in the text itself
        return not self._is_entry(shown.block)

    def _is_clock(self, shown: _Shown) -> bool:
        """Return whether a date over the headline is that of the day on which the page was served."""
        is_today = self._latest - shown.day <= timedelta(days=2)
        is_apart = shown.block < self._top - 1 or self._split.roles[shown.block] is not Role.PLAIN
        return shown.label in (Label.NONE, Label.PLAIN) and bool(
            _CLOCK.search(shown.beside) or (is_today and (is_apart or _WEEKDAY.search(shown.beside)))
        )

    def _is_entry(self, index: int) -> bool:
        """Return whether a dated block belongs to a link to another page, as others like it do."""
        tag = self._blocks[index].tag
        if not self._is_by_a_link(index):
            return False
        if index - 1 == self._headline and tag not in ("li", "tr") and not self._is_column():
            return False
        others = range(max(0, index - 2 * NEAR), min(index + 2 * NEAR, len(self._blocks)))
        return self._blocks[index].link_size >= 2 * LINKED_HEADLINE_SIZE * self._blocks[
            index
        ].links > 0 or any(
            other != index
            and self._blocks[other].tag == tag
            and self._dates_in(other)
            and self._is_by_a_link(other)
            for other in others
        )

    def _is_column(self) -> bool:
        return COLUMN_NAME.fullmatch(self._blocks[self._top].text) is not None

    def _is_by_a_link(self, index: int) -> bool:
        title = "\0" if self._headline is None else self._blocks[self._headline].text
        start = max(0, index - 2)
        if self._headline is not None and self._headline <= index:
            start = max(start, self._headline + 1)
        return any(
            (block.link_size >= LINKED_HEADLINE_SIZE * block.links > 0 or (block.is_heading and block.links))
            and 3 * block.link_size > block.size
            and title not in block.text
            and not ((found := find_date(block.text)) and 2 * (found[2] - found[1]) > len(block.text) - 8)
            for block in self._blocks[start : index + 2]
        )

    def _labelled_further_off(self, label: Label) -> Iterator[date]:
        """Yield the date under a label in a table over the headline or in a line after the text."""
        end = max(self._split.end, self._top)
        above = range(self._top - 1, max(-1, self._top - REACH_OF_LABELS), -1)
        under = range(self._top, self._top + REACH_OF_LABELS)
        closing = range(max(under.stop, end - NEAR), end + REACH_OF_LABELS)
        found = [
            each
            for index in (*above, *under, *closing)
            if index < len(self._blocks)
            for each in self._dates_in(index)
            if each.label is label or (each.label is Label.PLAIN and credits_someone(each.beside))
        ]
        if len({each.day for each in found}) == 1 and not self._is_entry(found[0].block):
            yield found[0].day

    def _by_the_text(self) -> Iterator[date]:
        """Yield an unlabelled date that opens the text, or that follows its author's name at its end."""
        start, end = self._split.start, self._split.end
        for index in (*range(max(0, start - REACH_ABOVE), start + REACH_ABOVE), *range(end - 1, end + NEAR)):
            for each in self._dates_in(index) if 0 < index < len(self._blocks) else ():
                is_credited = credits_someone(self._blocks[index - 1].text[:MAX_LINE_LENGTH] + each.beside)
                is_placed = is_credited or (self._top < index < start + REACH_ABOVE and self._is_post(each))
                if each.label is Label.NONE and is_placed and self._is_own(each, False):
                    yield each.day

    def _signed(self) -> Iterator[date]:
        """Yield the date that stands under the name of an office at the end of a notice."""
        for index in range(self._top, min(self._split.end + NEAR, len(self._blocks))):
            block = self._blocks[index]
            if "日" not in block.text or block.links or block.tag == "li":
                continue
            lines = [self._blocks[index - 1].text if index else "", *filter(None, block.text.split("\n"))]
            for previous, line in zip(lines, lines[1:], strict=False):
                if (
                    line.rstrip().endswith("日")
                    and len(line) <= MAX_LINE_LENGTH
                    and (found := find_date(line))
                ):
                    day, start, end = found
                    signer = line[:start].strip() or previous[-MAX_LINE_LENGTH:]
                    is_formal = (
                        not line[:start].strip() and not line[start].isdigit() and not is_only_a_label(signer)
                    )
                    if (
                        not line[end:].strip()
                        and (is_formal or _SIGNER.search(signer))
                        and "\t" not in line.strip()
                    ):
                        yield day

    def _dates_in(self, index: int) -> list[_Shown]:
        if index not in self._shown:
            self._shown[index] = list(self._read(index))
        return self._shown[index]

    def _read(self, index: int) -> Iterator[_Shown]:
        text = self._blocks[index].text
        if len(text) > MAX_LINE_LENGTH and (
            self._blocks[index].tag == "pre" or ("\n" not in text and "\t" not in text)
        ):
            return
        for spelling, day in self._times.items():
            if spelling in text:
                text = text.replace(spelling, f" {day} ", 1)
                break
        if not _YEAR.search(text, 0, NEAR * MAX_LINE_LENGTH):
            return
        previous = self._blocks[index - 1].text if index else ""
        for line in text.split("\n", NEAR)[:NEAR]:
            if len(line) <= MAX_LINE_LENGTH * (1 + ("\t" in line)):
                yield from _dates_on(line, previous, index)
            previous = line


def _dates_on(line: str, previous: str, index: int) -> Iterator[_Shown]:
    """Yield a line's dates. A label may stand on the `previous` line, or in the cell over the date."""
    at = 0
    while found := find_date(line[at:]):
        day, start, end = found[0], at + found[1], at + found[2]
        before = line[at:start]
        if "\t" in line and previous.count("\t") == line.count("\t") and not _YEAR.search(previous):
            if not before.rpartition("\t")[2].strip() and label_of(before, "") in (Label.NONE, Label.OTHER):
                over = previous.split("\t")[line.count("\t", 0, start)]
                before = over if is_only_a_label(over) else before
        elif not line[:start].strip() and is_only_a_label(previous):
            before = previous
        yield _Shown(day, label_of(before, line[end:]), index, line[:start] + line[end:])
        at = end


def _is_link(block: Block) -> bool:
    return 2 * block.link_size > block.size


def _labelled(dates: list[_Shown], label: Label) -> Iterator[date]:
    return (each.day for each in dates if each.label is label)


def _parsed(values: list[str]) -> Iterator[date]:
    return (found[0] for value in values if (found := find_date(value[:MAX_LINE_LENGTH])))


def _wechat_date(source: str) -> Iterator[date]:
    """Yield the date that a WeChat article's script writes under its headline."""
    if "rich_media" in source or "js_content" in source:
        for value in _WECHAT_TIME.findall(source):
            yield from (
                [datetime.fromtimestamp(int(value), _CHINA).date()] if value.isdigit() else _parsed([value])
            )
