"""The parser of sitemaps and of RSS and Atom feeds, whose entries become links.

It scans for tags without an XML parser, because so many feeds are cut off or leave an & unescaped.
"""

import html
import re
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta, timezone
from email.utils import parsedate_to_datetime
from functools import cache, reduce
from itertools import islice

from longline.model import Document, Link, Page, PageKind, Response
from longline.plugins import hook
from longline.settings.topic import TopicSettings
from longline.urls import resolve

MAX_ENTRIES = 50_000  # the sitemap protocol's own limits
MAX_BYTES = 50 * 2**20
MAX_TITLE_LENGTH = 120
MAX_SUMMARY_LENGTH = 200
MANY_ENTRIES = 10  # if this many all changed in the same minute, the site just prints the current time
LAST_ZONE = timezone(timedelta(hours=-12))  # where a day ends last
LONGEST_DAY_SECONDS = 50 * 3600  # from its start in the first zone to its end in the last
SNIFF_BYTES = 4096  # the start of a body, in which its root element is looked for
GZIP_WBITS = 31  # tells zlib to expect a gzip header

_ROOT = re.compile(
    r"\s*(?:<[?!](?:--.*?--|[^>]*)>\s*)*+<(?:\w+:)?(urlset|sitemapindex|rss|feed|RDF)[\s>]",
    re.DOTALL | re.IGNORECASE,
)
_ENTRY_OF_ROOT = {"urlset": "url", "sitemapindex": "sitemap", "rss": "item", "rdf": "item", "feed": "entry"}
_ATOM_LINK = re.compile(r"<(?:\w+:)?link\s[^<>]*>")
_ATTRIBUTE = re.compile(r"""\b(href|rel)\s*=\s*["']([^"']*)""")
_BASE = re.compile(r"""\sxml:base\s*=\s*["']([^"']*)""")
_ENCLOSING_TAG = re.compile(r"<(?:\w+:)?(?:urlset|sitemapindex|rss|channel|feed|RDF)\s[^<>]*>", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w+;")  # html.unescape alone would turn "&copy=1" into "©=1"


class Feeds:
    """The built-in plugin that parses sitemaps and feeds."""

    def __init__(self, topic: TopicSettings) -> None:
        pass

    @hook
    def parse(self, response: Response) -> Page | None:
        """Return a sitemap's or feed's entries as links, or None if the response is neither."""
        if not response.is_from_web:
            return None
        if is_gzipped_sitemap(response):
            with suppress(zlib.error):
                response = replace(
                    response, body=zlib.decompressobj(GZIP_WBITS).decompress(response.body, MAX_BYTES)
                )
        opening = (
            response.body[:SNIFF_BYTES].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").decode("latin-1")
        )
        if root := _ROOT.match(opening):
            entry = _ENTRY_OF_ROOT[root[1].lower()]
            links = _entries(response.text, entry, response.url)
            return _page(
                links, PageKind.SITEMAP if entry in ("url", "sitemap") else PageKind.FEED, response.fetched_at
            )
        if _lists_urls(opening):
            urls = (resolve(response.url, line) for line in response.text.split() if line.startswith("http"))
            return _page((Link(url, "") for url in urls if url), PageKind.SITEMAP, response.fetched_at)
        return None


def is_gzipped_sitemap(response: Response) -> bool:
    """Return whether a response is a gzipped sitemap, and not an archive to unpack."""
    if not response.body.startswith(b"\x1f\x8b"):
        return False
    with suppress(zlib.error):
        opening = zlib.decompressobj(GZIP_WBITS).decompress(response.body, SNIFF_BYTES)
        is_xml = re.search(rb"\A[^\0]*<(?:urlset|sitemapindex)\b", opening) is not None
        return is_xml or _lists_urls(opening.removeprefix(BOM_UTF8).decode("latin-1"))
    return False


def _lists_urls(opening: str) -> bool:
    """Return whether a text opens with nothing but URLs, as a sitemap in plain text does."""
    lines = opening.split() if opening.lstrip().startswith("http") else []
    return bool(lines) and all(line.startswith(("http://", "https://")) for line in lines[:-1] or lines)


def _page(entries: Iterator[Link], kind: PageKind, now: float) -> Page:
    links = list({link.url: link for link in islice(entries, MAX_ENTRIES)}.values())
    if len(links) >= MANY_ENTRIES and len({(link.changed_at or 0) // 60 for link in links}) == 1:
        links = [link._replace(changed_at=None) for link in links]
    links = [link._replace(changed_at=_clamp_to_now(now, link.changed_at)) for link in links]
    return Page(Document(type="feed"), links, kind)


def _clamp_to_now(now: float, changed_at: float | None) -> float | None:
    """Limit a time of change to the present, or drop it if its day has not begun anywhere.

    While its day lasts, the page may have changed just now.
    """
    return None if changed_at is None or changed_at > now + LONGEST_DAY_SECONDS else min(changed_at, now)


def _entries(source: str, tag: str, url: str) -> Iterator[Link]:
    head, *entries = _start_tag(tag).split(source)
    base = reduce(_rebased, _ENCLOSING_TAG.findall(head), url)
    for opening, entry in zip(_start_tag(tag).findall(source), entries, strict=True):
        link_tag, raw = _link(entry)
        if raw and (target := resolve(_rebased(_rebased(base, opening), link_tag), raw)):
            published = _parse_time(_value(entry, "pubDate", "published", "date", "publication_date"))
            changed = _parse_time(_value(entry, "lastmod", "updated"))
            summary = re.sub(r"<[^<>]*>", " ", _value(entry, "description", "summary"))
            yield Link(
                target,
                " ".join(_value(entry, "title").split())[:MAX_TITLE_LENGTH],
                " ".join(summary.split())[:MAX_SUMMARY_LENGTH],
                day=published.toordinal() if published else None,
                kind=PageKind.SITEMAP if tag == "sitemap" else PageKind.PAGE,
                changed_at=_latest_timestamp(changed) if changed else None,
            )


@cache
def _start_tag(tag: str) -> re.Pattern[str]:
    # The URL of an image or a video inside an entry is not the entry's own.
    return re.compile(rf"<(?!image:|video:|media:)(?:\w+:)?{tag}(?:\s[^<>]*)?(?<!/)>", re.IGNORECASE)


def _value(entry: str, *tags: str) -> str:
    """Return the text of the first of `tags` that the entry has."""
    for found in filter(None, (_start_tag(tag).search(entry) for tag in tags)):
        rest = entry[found.end() :].lstrip()
        if rest.startswith("<![CDATA["):
            return rest.removeprefix("<![CDATA[").partition("]]>")[0].strip()
        return _unescaped(rest.partition("<")[0].strip())
    return ""


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _link(entry: str) -> tuple[str, str]:
    """Return the tag that gives an entry's URL, and the URL as it is written."""
    if (found := _start_tag("loc").search(entry)) and (raw := _value(entry, "loc")):
        return found[0], raw
    for tag in _ATOM_LINK.findall(entry):
        attributes = dict(_ATTRIBUTE.findall(tag))
        if attributes.get("href") and attributes.get("rel", "alternate") == "alternate":
            return tag, _unescaped(attributes["href"])
    if (found := _start_tag("link").search(entry)) and (raw := _value(entry, "link")):
        return found[0], raw
    return "", guid if (guid := _value(entry, "guid")).startswith("http") else ""


def _rebased(base: str, tag: str) -> str:
    """Return the base URL for the links inside a tag, which its xml:base may change."""
    found = _BASE.search(tag)
    return (found and resolve(base, _unescaped(found[1]))) or base


def _latest_timestamp(moment: datetime) -> float:
    """Return the latest moment that a feed's time may mean.

    A date alone, or midnight, means some time that day, and a time with no zone may be in any zone.
    """
    moment = moment if moment.tzinfo else moment.replace(tzinfo=LAST_ZONE)
    return (moment + timedelta(days=moment.time() == time())).timestamp()


def _parse_time(raw: str) -> datetime | None:
    for parse in (datetime.fromisoformat, parsedate_to_datetime) if raw else ():
        with suppress(ValueError, OverflowError):
            moment = parse(raw)
            return moment if 1970 < moment.year <= datetime.now(UTC).year + 1 else None
    return None
