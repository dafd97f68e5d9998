"""The wording of news: the lines under an item's title, and the message that holds some items."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from longline.channels.notification import Item, Notification
from longline.messages import Message, joined, plural
from longline.model import is_web_page
from longline.search.results import Hit
from longline.store.subscriptions import QueuedItem, Subscription
from longline.subscriptions.row_changes import Difference, RowChange, telling_headers
from longline.subscriptions.text_changes import around_change
from longline.urls import hostname_of, readable

MAX_TITLE_LENGTH = 200  # characters, as are the next two
MAX_SENTENCE_LENGTH = 200
MAX_CELL_LENGTH = 80
MAX_CELLS = 8  # that are shown of one row

_VALIDITIES = {
    "draft": Message("news-draft", "draft"),
    "repealed": Message("news-repealed", "repealed"),
}
_BLANK = Message("news-blank", "blank")


def content_of(
    hit: Hit, url: str | None, lines: Sequence[str], snippet: str, language: str
) -> dict[str, Any]:
    """Return what the queue stores of a piece of news. The snippet is left out of a message that lacks room."""
    site = readable(hostname_of(hit.url)) if is_web_page(hit.url) else ""
    facts = filter(
        None, (_VALIDITIES.get(hit.validity or ""), hit.source or site, hit.date if snippet else "")
    )
    return {
        "title": _shortened(hit.title, MAX_TITLE_LENGTH),
        "url": url,
        "facts": " · ".join(Message.of(each).in_language(language) for each in facts),
        "snippet": snippet,
        "lines": [Message.of(each).in_language(language) for each in lines],
    }


def overflow(count: int) -> dict[str, Any]:
    """Return what the queue stores in place of more pieces of news than anyone would read."""
    return {"more": count}


def gap(language: str) -> dict[str, Any]:
    """Return what the queue stores in place of news that could not be looked for."""
    note = Message("news-gap", "Some news may be missing, because of a fault; the search has it all")
    return {"title": note.in_language(language)}


def count_in(items: Sequence[QueuedItem]) -> int:
    """Return how many pieces of news some items of the queue stand for."""
    return sum(each.content.get("more", 1) for each in items)


def row_line(row: RowChange) -> Message:
    """Say what has changed in a row or, if it is new, what it says."""
    subject = _shortened(" ".join(row.cells[each] for each in row.subject), MAX_CELL_LENGTH)
    if differences := row.differences:
        said = [cell_change(each) for each in differences[:MAX_CELLS]]
    else:
        headers = [each for each in telling_headers(row.cells) if row.cells[each] and each not in row.subject]
        said = [
            Message.of(f"{each} {_shortened(row.cells[each], MAX_CELL_LENGTH)}")
            for each in headers[:MAX_CELLS]
        ]
    if not (subject and said):
        return joined(said or [Message.of(subject)])
    return Message("news-row", "{subject}: {cells}", subject=subject, cells=joined(said))


def cell_change(difference: Difference) -> Message:
    header, was, now = around_change(*difference)
    return Message(
        "news-cell-changed",
        "{header} was {was}, now {now}",
        header=_shortened(header, MAX_CELL_LENGTH),
        was=_shortened(was, MAX_SENTENCE_LENGTH) or _BLANK,
        now=_shortened(now, MAX_SENTENCE_LENGTH) or _BLANK,
    )


def sentence_change(difference: Difference) -> Message:
    was, now = (_shortened(each, MAX_SENTENCE_LENGTH) for each in (difference.was, difference.now))
    if not was:
        return Message("news-sentence-added", "added “{now}”", now=now)
    if not now:
        return Message("news-sentence-removed", "removed “{was}”", was=was)
    return Message("news-sentence-changed", "was “{was}”, now “{now}”", was=was, now=now)


def more_changes(count: int) -> Message:
    return plural("news-more-changes", "and {count:,} more change", "and {count:,} more changes", count=count)


def more_rows(count: int) -> Message:
    return plural("news-more-rows", "and {count:,} more row", "and {count:,} more rows", count=count)


def notification_of(
    subscription: Subscription, items: Sequence[QueuedItem], title: str, search_url: str, is_brief: bool
) -> Notification:
    """Return the message that holds these items. `title` is the topic's."""
    language, key = subscription.language, f"{subscription.id:x}"
    shown = []
    for _, run in groupby(items, lambda each: (each.page, each.content.get("title"))):
        first, *others = run
        content = first.content
        if first.page is None:
            more = Message(
                "news-more",
                "{count:,} more, too many to list; the search has them all",
                count=count_in([first, *others]),
            )
            note = content.get("title") or more.in_language(language)
            shown.append(Item(f"{key}-{first.number}", note, search_url or None))
            continue
        lines = [content["facts"], *[content["snippet"]] * (not is_brief)]
        lines += (line for each in (first, *others) for line in each.content["lines"])
        shown.append(
            Item(f"{key}-{first.number}", content["title"], content["url"], list(filter(None, lines)))
        )
    heading = plural(
        "news-heading",
        "{name}: {count:,} update from {topic}",
        "{name}: {count:,} updates from {topic}",
        count=count_in(items),
        name=subscription.name,
        topic=title,
    )
    return Notification(
        f"{key}-{items[0].number}-{items[-1].number}", heading.in_language(language), shown, search_url
    )


def _shortened(text: str, length: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[: length - 1]}…"
