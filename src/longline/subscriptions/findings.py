"""One subscription's search of a batch, in which a fault costs only the documents that cause it."""

from typing import NamedTuple

from longline.errors import LonglineError
from longline.logs import get_logger
from longline.messages import Message, plural
from longline.store.novelties import BACKEND_ERRORS
from longline.store.subscriptions import NewItem, Subscription
from longline.subscriptions import wording
from longline.subscriptions.batch import Batch
from longline.subscriptions.finder import NewsFinder

MAX_HALVINGS = 40  # enough to single out two documents of a million

_log = get_logger(__name__)


class Findings(NamedTuple):
    """A subscription's news, and why some of it may be missing."""

    items: list[NewItem]
    problem: Message | None = None


def findings_for(subscription: Subscription, batch: Batch, base: str) -> Findings:
    """Find a subscription's news. A backend's failure is raised, so that the whole batch waits for it."""
    novelties = batch.changed | batch.arrivals
    pages = sorted(batch.pages_after(subscription.since), key=novelties.__getitem__)
    items: list[NewItem] = []
    unchecked: list[int] = []
    parts, halvings, fault = [pages] if pages else [], 0, None
    while parts:
        part = parts.pop()
        try:
            items += NewsFinder(batch, subscription, base).find(part)
        except BACKEND_ERRORS:
            raise
        except Exception as error:
            fault = error
            if (middle := len(part) // 2) and (halvings := halvings + 1) <= MAX_HALVINGS:
                parts += part[middle:], part[:middle]
            else:
                unchecked += part
    if not (fault and unchecked):
        return Findings(items)
    if not subscription.problem:  # its readers hear of a lasting fault once
        items.append(NewItem(None, novelties[unchecked[-1]].at, wording.gap(subscription.language)))
    return Findings(items, _problem(subscription, unchecked, fault))


def _problem(subscription: Subscription, unchecked: list[int], fault: Exception) -> Message:
    is_bug = not isinstance(fault, LonglineError)
    if is_bug:
        _log.error("%s: finding news failed at document %d", subscription.name, unchecked[-1], exc_info=fault)
    return plural(
        "subscription-unchecked",
        "{count:,} document could not be checked for news, and is not sent: {cause}",
        "{count:,} documents could not be checked for news, and are not sent: {cause}",
        count=len(unchecked),
        cause=Message.of(f"{type(fault).__name__}: {fault}" if is_bug else fault),
    )
