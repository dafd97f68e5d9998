"""The day on which a page was published, from what it declares and from the dates that it shows."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta, timezone
from itertools import pairwise

from selectolax.lexbor import LexborHTMLParser

from longline.extract.byline import MAX_LINE_LENGTH
from longline.extract.date_labels import Label, credits_someone, is_only_a_label
from longline.extract.layout import Block, Layout, Role
from longline.extract.main_text import PageSplit
from longline.extract.metadata import Metadata
from longline.extract.shown_dates import NEAR, Shown, ShownDates, may_hold_a_year
from longline.text.dates import date_in_url, find_date

REACH_BELOW = 24  # blocks under the headline: a forum shows its poster's profile first
REACH_ABOVE = 3  # blocks over the headline, for a date with no label
REACH_OF_LABELS = 30  # blocks over the headline or past the text's end, for a date with a label
MAX_PARAGRAPHS_ABOVE = 1  # a summary may stand between the headline and its date
MAX_BYLINE_DATES = 2  # with more different dates under the headline, the page is a list or a timetable
MAX_TIMES = 40  # <time> elements that are read


_DATE_METAS = (
    "pubdate article:published_time ld:datepublished publishdate publish_date publish-date "
    "publishtime published_time og:published_time og:article:published_time og:release_date firstpublishedtime "
    "originalpublicationdate apub:time parsely-pub-date sailthru.date dc.date.issued dcterms.issued "
    "citation_publication_date citation_date ld:datecreated"
).split()
_VAGUE_METAS = "ld:pagepublished dcterms.created dc.date.created dc.date dcterms.date date".split()
_MARKS = frozenset(("datePublished", "dateCreated", "published"))
_UNDATED_TYPES = frozenset(("CollectionPage", "Product", "product"))
_FRONT_PAGE = re.compile(r"https?://[^/]+/?(?:(?:index|default)\.\w+)?")
_CLOCK = re.compile(r"星期|农历|農曆|欢迎|歡迎|天气|[Ww]elcome")
_WEEKDAY = re.compile(r"day\b")
_EVENT = re.compile(r"地\s*[点點]|\b(?:venue|location|where)\s*:", re.IGNORECASE)
_SIGNER = re.compile(
    r"(?:[局厅廳部委会會办辦室处處院所站队隊署府司校科]|中心|集[团團]|[银銀]行|大[学學]|海[关關])\s*(?:[(（].{1,4}[)）]\s*)?$"
)
_WECHAT_TIME = re.compile(
    r"""(?:var ct|var (?:oriC|c)reate_?[tT]ime|create_time)\s*[=:]\s*(?:\w+\()?["']?(\d{10}\b|\d{4}-\d\d-\d\d)"""
)
_HAN = re.compile(r"[\u3400-\u9fff]")
_CHINA = timezone(timedelta(hours=8))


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
        self._shown = ShownDates(layout.blocks, headline)

    def day(self, url: str, source: str) -> date | None:
        """Return the day of publication, if the page gives evidence of one. `source` is its markup."""
        if declared := self._first(_parsed(self._metadata.all(*_DATE_METAS))):
            # Sites declare the day in UTC, or that of their last rebuild: an earlier day that they show is truer.
            shown = (each for each in self._opening(NEAR) if self._is_surely_published(each))
            return min(declared, self._first(each.day for each in shown) or declared)
        return self._first(self._undeclared(url, source))

    def _first(self, days: Iterable[date]) -> date | None:
        return next((day for day in days if day <= self._latest), None)

    def _is_surely_published(self, shown: Shown) -> bool:
        is_alone = shown.label is Label.NONE and shown.block > self._top and not shown.beside.strip()
        return shown.label is Label.PUBLISHED or is_alone

    def _undeclared(self, url: str, source: str) -> Iterator[date]:
        """Yield the candidates for a page whose head does not say, the most trustworthy first."""
        yield from self._marked_up()
        if self._may_be_wechat(url):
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

    def _may_be_wechat(self, url: str) -> bool:
        opening = "".join(block.text[:NEAR] for block in self._blocks[:NEAR])
        return "weixin" in url or _HAN.search(opening + self._metadata.first("og:site_name")) is not None

    def _marked_up(self) -> Iterator[date]:
        """Yield the date in microdata, and note what the page's <time> elements stand for."""
        nodes = self._tree.css("[itemprop^=date]")[:MAX_TIMES] + self._tree.tags("time")[:MAX_TIMES]
        marked = []
        for node in nodes:
            attributes, text = node.attributes, " ".join(node.text().split())
            value = attributes.get("datetime") or attributes.get("content") or text
            names = f"{attributes.get('itemprop')} {attributes.get('class')}".split()
            if "pubdate" in attributes or not _MARKS.isdisjoint(names):
                marked.append((value, text))
            if len(text) > 3 and value != text:
                self._shown.times.setdefault(text, value)
        if marked and not self._lists_others(marked[0][1]):
            yield from _parsed([marked[0][0]])

    def _lists_others(self, text: str) -> bool:
        """Return whether the first block that holds `text` is an entry in a list of other pages."""
        holders = (index for index, block in enumerate(self._blocks) if text in block.text)
        return bool(text) and (index := next(holders, None)) is not None and self._shown.is_entry(index)

    def _opening(self, reach: int) -> list[Shown]:
        """Return the dates between the headline and the text, then those just over the headline."""
        below: list[Shown] = []
        paragraphs = 0
        for index in range(self._top, min(self._top + reach, len(self._blocks))):
            text = self._blocks[index].text
            is_paragraph = len(text) > MAX_LINE_LENGTH or "。" in text
            paragraphs += is_paragraph
            if paragraphs > MAX_PARAGRAPHS_ABOVE or (is_paragraph and below):
                break
            below += (each for each in self._shown.at(index) if self._is_own(each, paragraphs > 0))
        if len({each.day for each in below if each.label is Label.NONE}) > MAX_BYLINE_DATES:
            below = [each for each in below if each.label is not Label.NONE or self._is_post(each)]
        above = (
            each
            for index in range(self._top - 1, max(-1, self._top - 1 - REACH_ABOVE), -1)
            for each in self._shown.at(index)
        )
        return below + [each for each in above if self._is_own(each, False) and not self._is_clock(each)]

    def _is_post(self, shown: Shown) -> bool:
        """Return whether a date has a time and no row or item around it, as that of a forum's post does."""
        return bool(re.search(r"\d:\d\d", shown.beside)) and self._blocks[shown.block].tag not in ("tr", "li")

    def _is_own(self, shown: Shown, is_past_prose: bool) -> bool:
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
        return not self._shown.is_entry(shown.block)

    def _is_clock(self, shown: Shown) -> bool:
        """Return whether a date over the headline is that of the day on which the page was served."""
        is_today = self._latest - shown.day <= timedelta(days=2)
        is_apart = shown.block < self._top - 1 or self._split.roles[shown.block] is not Role.PLAIN
        return shown.label in (Label.NONE, Label.PLAIN) and bool(
            _CLOCK.search(shown.beside) or (is_today and (is_apart or _WEEKDAY.search(shown.beside)))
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
            if index < len(self._blocks) and may_hold_a_year(self._blocks[index].text)
            for each in self._shown.at(index)
            if each.label is label or (each.label is Label.PLAIN and credits_someone(each.beside))
        ]
        if len({each.day for each in found}) == 1 and not self._shown.is_entry(found[0].block):
            yield found[0].day

    def _by_the_text(self) -> Iterator[date]:
        """Yield an unlabelled date that opens the text, or that follows its author's name at its end."""
        start, end = self._split.start, self._split.end
        for index in (*range(max(0, start - REACH_ABOVE), start + REACH_ABOVE), *range(end - 1, end + NEAR)):
            for each in self._shown.at(index) if 0 < index < len(self._blocks) else ():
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
            for previous, line in pairwise(lines):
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


def _is_link(block: Block) -> bool:
    return 2 * block.link_size > block.size


def _labelled(dates: list[Shown], label: Label) -> Iterator[date]:
    return (each.day for each in dates if each.label is label)


def _parsed(values: list[str]) -> Iterator[date]:
    return (found[0] for value in values if (found := find_date(value[:MAX_LINE_LENGTH])))


def _wechat_date(source: str) -> Iterator[date]:
    """Yield the date that a WeChat article's script writes under its headline."""
    if "js_content" in source or "rich_media" in source:
        for value in _WECHAT_TIME.findall(source):
            yield from (
                [datetime.fromtimestamp(int(value), _CHINA).date()] if value.isdigit() else _parsed([value])
            )
