"""Cutting a notification down until it fits in one message."""

from bisect import bisect_left
from collections.abc import Callable, Sequence

from longline.channels.notification import Notification

_SHORTEST_TITLE = 30  # characters; the link is given up before a title is cut further


def shortened(notification: Notification, fits: Callable[[Notification], bool]) -> Notification | None:
    """Return as much of a notification as fits, with every item still in it, or None if that cannot be done.

    The items' lines give way first, then the footer, then the ends of the titles. A link is never cut: it is left
    out if it leaves no room for a title.
    """
    for cut, least in ((_cut_lines, 0), (_cut_titles, _SHORTEST_TITLE), (_cut_titles_without_links, 1)):
        if fits(cut(notification, least)):
            return _longest(notification, cut, least, fits)
    return None


def _longest(
    whole: Notification,
    cut: Callable[[Notification, int], Notification],
    least: int,
    fits: Callable[[Notification], bool],
) -> Notification:
    most = len(whole.title) + sum(len(text) for item in whole.items for text in (item.title, *item.lines))
    longer = range(least + 1, most + 1)
    return cut(whole, least + bisect_left(longer, True, key=lambda length: not fits(cut(whole, length))))


def _cut_lines(whole: Notification, length: int) -> Notification:
    return whole._replace(items=[item._replace(lines=_first(item.lines, length)) for item in whole.items])


def _cut_titles(whole: Notification, length: int) -> Notification:
    items = [item._replace(title=_cut(item.title, length)) for item in _cut_lines(whole, 0).items]
    return Notification(whole.id, _cut(whole.title, length), items)


def _cut_titles_without_links(whole: Notification, length: int) -> Notification:
    return _cut_titles(whole._replace(items=[item._replace(url=None) for item in whole.items]), length)


def _first(lines: Sequence[str], length: int) -> list[str]:
    return _cut("\n".join(lines), length).splitlines()


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"
