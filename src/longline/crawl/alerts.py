"""Alerts about sites that keep failing and lists that fall silent: each is queued for the topic's webhook, once."""

import time
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING

from longline.focus.scope import Scope
from longline.messages import Message, joined, pack, unpack
from longline.runtime import Topic
from longline.subscriptions.registry import queue_alerts
from longline.urls import host_of, page_id

if TYPE_CHECKING:
    from longline.crawl.summary import CrawlSummary

_FAILURES_NOTE = "troubles"
_SILENT_NOTE = "silent-lists"  # the URLs of those that the webhook has been told of


@dataclass(frozen=True, slots=True)
class SiteFailure:
    """A site that has failed in one or more runs in a row."""

    host: str
    reason: Message
    since: float
    runs: int  # how many in a row it has failed in; 0 once it has recovered
    is_told: bool = False  # whether a call of the webhook has been queued for it
    seeds: list[str] = field(default_factory=list)  # those that have failed


def _stored(topic: Topic) -> dict[str, SiteFailure]:
    with topic.store.read() as tx:
        return {each["host"]: SiteFailure(**each) for each in unpack(tx.notes.get(_FAILURES_NOTE) or [])}


def failing_sites(topic: Topic) -> list[SiteFailure]:
    """Return the seeds' sites that have failed in at least `alerts.after` runs in a row."""
    scope = Scope(topic.settings)
    return [
        each
        for each in _stored(topic).values()
        if each.runs >= topic.settings.alerts.after and scope.in_seed_sites(f"http://{each.host}/")
    ]


def update_alerts(
    topic: Topic, summary: "CrawlSummary", given_up: Mapping[str, Message], answered: Collection[str]
) -> None:
    """Update the failing sites after a run, and queue a call of the webhook for those that fail or recover.

    `given_up` has the reason for each host that the run left, and `answered` the hosts that gave a page.
    """
    failures, alerts, scope = _stored(topic), topic.settings.alerts, Scope(topic.settings)
    before, calls = dict(failures), []
    reasons = {**given_up, **{host_of(seed): reason for seed, reason in summary.failed_seeds.items()}}
    for host, reason in reasons.items():
        known = failures.get(host) or SiteFailure(host, reason, time.time(), 0)
        # A failed login will not mend by itself.
        runs = max(known.runs + 1, alerts.after * (host in summary.failed_logins))
        seeds = {*known.seeds, *(seed for seed in summary.failed_seeds if host_of(seed) == host)}
        failures[host] = replace(known, reason=reason, runs=runs, seeds=sorted(seeds))
    for host, failure in list(failures.items()):
        if host in answered and host not in reasons and not _any_still_fails(topic, failure.seeds):
            failure = replace(failure, runs=0)
        is_over, is_ours = not failure.runs, scope.in_seed_sites(f"http://{host}/")
        is_news = failure.is_told if is_over else failure.runs >= alerts.after and not failure.is_told
        if is_news and is_ours and alerts.webhook:
            text = f"{host} " + ("answers again" if is_over else f"keeps failing: {failure.reason}")
            event = "site-recovered" if is_over else "site-failing"
            calls.append(_body(topic, event, host, failure.reason, text))
            failure = replace(failure, is_told=not is_over)
        failures[host] = failure
        if is_over or not is_ours:
            del failures[host]
    if failures != before:
        with topic.store.write() as tx:
            tx.notes.set(_FAILURES_NOTE, pack(list(map(asdict, failures.values()))))
            queue_alerts(topic, tx, calls, time.time())
    if alerts.webhook:
        _tell_of_silent_lists(topic, summary)


def _tell_of_silent_lists(topic: Topic, summary: "CrawlSummary") -> None:
    """Queue one call of the webhook for each site at which lists have newly fallen silent."""
    with topic.store.read() as tx:
        before = set(tx.notes.get(_SILENT_NOTE) or ())
    calls = []
    for site in (site for site in summary.sites if not before.issuperset(site.silent)):
        reason = joined(why for url, why in site.silent.items() if url not in before)
        calls.append(_body(topic, "list-silent", site.site, reason, reason))
    if (silent := {url for site in summary.sites for url in site.silent}) != before:
        with topic.store.write() as tx:
            tx.notes.set(_SILENT_NOTE, sorted(silent))
            queue_alerts(topic, tx, calls, time.time())


def _any_still_fails(topic: Topic, seeds: list[str]) -> bool:
    """Return whether the last fetch of any of these seeds failed.

    A run fetches only what is due, so other pages may answer while a seed has not been asked again.
    """
    with topic.store.read() as tx:
        pages = tx.pages.get([page_id(topic.store.id, seed) for seed in seeds]).values()
    return any(page.failures and page.depth == 0 for page in pages)


def _body(topic: Topic, event: str, host: str, reason: Message, text: str) -> dict[str, str]:
    text = f"Longline, {topic.name}: {text}"
    return {"event": event, "topic": topic.name, "host": host, "reason": reason, "text": text}
