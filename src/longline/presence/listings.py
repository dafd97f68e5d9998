"""Judging the files, members and rows that their folder, archive or table no longer lists."""

import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from longline.messages import Message
from longline.model import HIDDEN, Decision, Outcome, Presence, Sign, is_web_page
from longline.presence.states import GRACE_SECONDS, Health, Observation, is_mass_drop
from longline.presence.transitions import Finding, apply_findings
from longline.runner.batches import ROWS, batches
from longline.runtime import Topic
from longline.store.page_rows import ContainedPage

_UNLISTED = Decision(
    Outcome.NOT_FOUND, Message("presence-unlisted", "its folder, archive or table no longer has it")
)


@dataclass(slots=True)
class DropCounts:
    """How many missing documents were hidden, and how many are held for the owner's approval."""

    hidden: int = 0
    held: Counter[str] = field(default_factory=Counter)  # by the address of the source that lost so many


class Missing(NamedTuple):
    """The pages that a source lacks and that are not yet gone, and how many of them are documents."""

    pages: Sequence[int]
    documents: int


def drop_from_container(topic: Topic, url: str, missing: Missing, listed: int, new: int) -> DropCounts:
    """Hide the pages that an archive or table lacks, or hold them if they are too many.

    It still lists `listed` others, of which `new` were not there before.
    """
    lost = missing.documents - new  # a table whose rows have all been replaced is well
    return _drop(topic, missing, url if is_mass_drop(lost, listed) or (lost > 0 and not listed) else None)


def drop_from_folder(topic: Topic, folder: str, missing: Collection[str], started_at: float) -> DropCounts:
    """Hide the files that a folder lacks, or hold them if they are too many.

    Each folder inside it is judged by itself too, since any may be a mount point.
    """
    with topic.store.read() as tx:
        files = tx.pages.contained_under(folder)
    present = {url: contained for url, contained in files.items() if url not in missing}
    renamed = {
        each.content_hash
        for contained in present.values()
        for each in contained
        if each.found_at >= started_at
    }
    lost, listed, waiting = Counter[str](), Counter[str](), Counter[str]()
    for url, contained in files.items():
        for parent in _folders_of(url, folder):
            if url in missing:
                lost[parent] += _documents([each for each in contained if each.content_hash not in renamed])
                waiting[parent] += sum(each.presence == Presence.HELD for each in contained)
            else:
                listed[parent] += _documents(contained)
    arrived = Counter[str]()
    old = {each.content_hash for url in missing for each in files.get(url, ())}
    for url, contained in present.items():
        fresh = [each for each in contained if each.found_at >= started_at and each.content_hash not in old]
        arrived.update(dict.fromkeys(_folders_of(url, folder), _documents(fresh)))

    def is_unwell(parent: str) -> bool:
        net = lost[parent] - arrived[parent]
        # New files do not count, since an unmounted share may show a marker file.
        is_emptied = lost[parent] > 1 and net > 0 and listed[parent] == arrived[parent]
        return is_emptied or waiting[parent] > listed[parent] or is_mass_drop(net, listed[parent])

    groups: dict[str | None, list[ContainedPage]] = {}
    for url in missing:
        unwell = next(filter(is_unwell, _folders_of(url, folder)), None)
        for each in files.get(url, ()):
            is_renamed = each.content_hash is not None and each.content_hash in renamed
            groups.setdefault(None if is_renamed else unwell, []).append(each)
    drops = [_drop(topic, _as_missing(group), unwell) for unwell, group in groups.items()]
    return DropCounts(sum(each.hidden for each in drops), sum((each.held for each in drops), Counter()))


def _folders_of(url: str, top: str) -> Iterator[str]:
    """Yield the folders that a file lies in, from the innermost up to `top`."""
    while len(url := url.rpartition("/")[0]) >= len(top.rstrip("/")):
        yield url


def _documents(contained: Collection[ContainedPage]) -> int:
    return sum(each.content_hash is not None for each in contained)


def _as_missing(contained: Collection[ContainedPage]) -> Missing:
    pages = [each.id for each in contained if each.presence not in (Presence.GONE, Presence.REMOVED)]
    return Missing(pages, _documents(contained))


def _drop(topic: Topic, missing: Missing, unwell_source: str | None) -> DropCounts:
    if unwell_source and not topic.settings.crawl.mass_removal:
        _unlist(topic, missing.pages, Health.UNHEALTHY)
        return DropCounts(held=Counter({unwell_source: missing.documents}))
    _unlist(topic, missing.pages, Health.HEALTHY)
    return DropCounts(hidden=missing.documents)


def release_held(topic: Topic) -> None:
    """Hide the files, members and rows that were held for the owner's approval."""
    with topic.store.read() as tx:
        pages = tx.absences.unlisted(Presence.HELD, before=float("inf"))
    _unlist(topic, pages, Health.HEALTHY)


def delete_expired(topic: Topic) -> None:
    """Delete the files, members and rows that have been gone for the whole grace period."""
    with topic.store.read() as tx:
        pages = tx.absences.unlisted(Presence.GONE, before=time.time() - GRACE_SECONDS)
    _unlist(topic, pages, Health.HEALTHY)


def _unlist(topic: Topic, pages: Sequence[int], health: Health) -> None:
    """Apply to these pages the sign that their container no longer lists them."""
    for batch in batches(pages, ROWS):
        with topic.store.write() as tx:
            seen, rows = Observation(Sign.UNLISTED, time.time()), tx.pages.get(batch).values()
            # With no stamp, it is looked at again when it comes back, however little it has changed.
            noted = {"sign": seen.sign, "sign_at": seen.at, "stamp": None, "problem": _UNLISTED.reason}
            tx.pages.update(dict.fromkeys(batch, noted))
            states = apply_findings(tx, dict.fromkeys(rows, Finding(seen, _UNLISTED)), health)
            # A page from a WARC file is the crawl's from now on.
            freed = (page for page, new in states.items() if new in HIDDEN and is_web_page(page.url))
            tx.pages.update({page.id: {"container": None, "added": False} for page in freed})
