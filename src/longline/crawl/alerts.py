"""Alerts about sites that keep failing and lists that fall silent: they are sent to the topic's webhook, once."""

import time
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any

from longline.errors import SettingsError
from longline.focus.scope import Scope
from longline.messages import Message, joined, pack, unpack
from longline.runtime import Topic
from longline.settings.secrets import Secrets
from longline.urls import host_of, page_id

if TYPE_CHECKING:
    from longline.crawl.summary import CrawlSummary

WEBHOOK_SECONDS = 10.0

_FAILURES_NOTE = "troubles"
_SILENT_NOTE = "silent-lists"  # the URLs of those that the webhook has been told of


@dataclass(frozen=True, slots=True)
class SiteFailure:
    """A site that has failed in one or more runs in a row."""

    host: str
    reason: Message
    since: float
    runs: int  # how many in a row it has failed in; 0 once it has recovered
    is_told: bool = False  # whether the webhook has been told of the failure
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


async def update_alerts(
    topic: Topic, summary: "CrawlSummary", given_up: Mapping[str, Message], answered: Collection[str]
) -> list[Message]:
    """Update the failing sites after a run, and call the webhook for those that fail or recover.

    `given_up` has the reason for each host that the run left, and `answered` the hosts that gave a page.
    Return a warning for each call that failed; the next run makes that call again.
    """
    failures, alerts, scope = _stored(topic), topic.settings.alerts, Scope(topic.settings)
    before, problems = dict(failures), []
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
            if problem := await _call_webhook(topic, event, host, failure.reason, text):
                problems.append(_not_told(host, problem))
            else:
                failure = replace(failure, is_told=not is_over)
        failures[host] = failure
        if not is_ours or (is_over and not (failure.is_told and alerts.webhook)):
            del failures[host]
    if failures != before:
        with topic.store.write() as tx:
            tx.notes.set(_FAILURES_NOTE, pack(list(map(asdict, failures.values()))))
    return problems + await _tell_of_silent_lists(topic, summary)


async def _tell_of_silent_lists(topic: Topic, summary: "CrawlSummary") -> list[Message]:
    """Call the webhook once for each site at which lists have newly fallen silent."""
    if not topic.settings.alerts.webhook:
        return []
    with topic.store.read() as tx:
        before = set(tx.notes.get(_SILENT_NOTE) or ())
    told, problems = before.intersection(url for site in summary.sites for url in site.silent), []
    for site in (site for site in summary.sites if not told.issuperset(site.silent)):
        reason = joined(why for url, why in site.silent.items() if url not in told)
        if problem := await _call_webhook(topic, "list-silent", site.site, reason, reason):
            problems.append(_not_told(site.site, problem))
        else:
            told.update(site.silent)
    if told != before:
        with topic.store.write() as tx:
            tx.notes.set(_SILENT_NOTE, sorted(told))
    return problems


def _not_told(host: str, cause: Message) -> Message:
    return Message(
        "webhook-failed", "the webhook could not be told of {host}: {cause}", host=host, cause=cause
    )


def _any_still_fails(topic: Topic, seeds: list[str]) -> bool:
    """Return whether the last fetch of any of these seeds failed.

    A run fetches only what is due, so other pages may answer while a seed has not been asked again.
    """
    with topic.store.read() as tx:
        pages = tx.pages.get([page_id(topic.store.id, seed) for seed in seeds]).values()
    return any(page.failures and page.depth == 0 for page in pages)


async def _call_webhook(topic: Topic, event: str, host: str, reason: Message, text: str) -> Message | None:
    """Post an event at one site to the webhook. Return the problem, or None on success."""
    import aiohttp

    from longline.fetch.failures import from_error
    from longline.fetch.proxy import Proxies

    alerts, text = topic.settings.alerts, f"Longline, {topic.name}: {text}"
    payload: dict[str, Any] = {"msgtype": "text", "text": {"content": text}}
    if alerts.format == "json":
        payload = {"event": event, "topic": topic.name, "host": host, "reason": reason, "text": text}
    try:
        url = Secrets(topic.home).fill(alerts.webhook or "")
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(WEBHOOK_SECONDS)) as session,
            session.post(
                url, json=payload, allow_redirects=False, proxy=Proxies(None).for_url(url)
            ) as response,
        ):
            if response.status >= 300:
                return Message("webhook-status", "it answered {status}", status=response.status)
            # The chat services refuse with a 200.
            body = await response.json(content_type=None) if alerts.format != "json" else None
            if isinstance(body, dict) and body.get("errcode"):
                return Message("webhook-refused", "it answered “{text}”", text=str(body.get("errmsg")))
            return None
    except SettingsError as error:
        return Message.of(error)
    except (aiohttp.ClientError, OSError, ValueError, IndexError) as error:
        return from_error(error, WEBHOOK_SECONDS).decision.reason  # aiohttp's own words hold the address
