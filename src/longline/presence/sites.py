"""Judging the crawled pages that their sites no longer give, by how the rest of each site answers.

A run may meet only a few pages of an outage. So a site's health is judged from all its answers since the
first of them was missed, in any run, and other pages are fetched as witnesses where those are too few.
"""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Mapping

from longline.focus.policy import FrontierPolicy
from longline.model import HIDDEN, Decision, LinkText, Outcome, Sign
from longline.presence.states import (
    MASS_PAGES,
    MASS_SHARE,
    Health,
    Observation,
    is_mass_drop,
    next_state,
)
from longline.presence.transitions import Finding, apply_findings, state_of
from longline.runtime import Topic
from longline.settings.login_scope import looks_like_login
from longline.store.frontier import WITNESS_PRIORITY
from longline.store.packing import pack_links
from longline.store.page_rows import PageRow
from longline.store.topic import Transaction
from longline.urls import origin_of

MAX_MISSING_TO_SAMPLE = 50  # past this many, witnesses would only add to an ailing site's load

_OUTCOMES = {
    Sign.NOT_FOUND: Outcome.NOT_FOUND,
    Sign.REFUSED: Outcome.HTTP_ERROR,
    Sign.DISALLOWED: Outcome.ROBOTS_DENIED,
    Sign.LOCKED: Outcome.NEEDS_LOGIN,
    Sign.REPLACED: Outcome.NOT_FOUND,
    Sign.DIVERTED: Outcome.REDIRECTED,
    Sign.MOVED: Outcome.REDIRECTED,
}
_ERROR_URL = re.compile(
    r"[/_=-](?:errors?|err|40[134]|not[-_]?found|no[-_]?(?:page|auth|access)|denied|forbidden)"
    r"(?:page)?(?:[/.?&]|$)",
    re.IGNORECASE,
)
_SINGLE_SIGN_ON = re.compile(r"saml|/idp/|[?&](?:client_id|appid|redirect_uri|return_?url)=", re.IGNORECASE)


class SiteReview:
    """One run's judging of missing pages. It queues a site's witnesses at most once, so the run ends."""

    def __init__(self, started_at: float) -> None:
        self.started_at = started_at
        self._sampled: set[str] = set()
        self.dropped = 0  # pages that it has taken out of search
        self.unwell: dict[str, int] = {}  # the hosts that seem to be down, and how many pages each lacks

    def judge(self, topic: Topic, is_approved: bool = False) -> bool:
        """Hide, hold or delete the missing pages.

        Return True if it queued witnesses; call it again once they have been fetched.
        """
        with topic.store.read() as tx:
            hosts = {page.host for page in tx.absences.to_judge(self.started_at, _OUTCOMES)}
        sampled = len(self._sampled)
        for host in sorted(hosts):
            with topic.store.write() as tx:
                self._judge_site(tx, topic, host, is_approved or topic.settings.crawl.mass_removal)
        return len(self._sampled) > sampled

    def _judge_site(self, tx: Transaction, topic: Topic, host: str, is_approved: bool) -> None:
        pages = tx.absences.to_judge(self.started_at, _OUTCOMES, host)
        findings, archives = _findings(tx, pages), topic.settings.freshness.archive
        # These need no witness: the redirect's target shows what has happened.
        evident = {p: f for p, f in findings.items() if f.seen.sign in (Sign.MOVED, Sign.DIVERTED)}
        absent = {p: f for p, f in findings.items() if p not in evident and f.seen.sign is not Sign.SILENCE}
        # A page that is missed for the first time changes no state yet, but an outage is to be named at once.
        is_mass = sum(page.is_in_doubt for page in absent) >= MASS_PAGES
        at_stake = {
            page: finding
            for page, finding in absent.items()
            if (is_mass and page.is_in_doubt)
            or next_state(state_of(page), finding.seen, Health.HEALTHY, archives) != state_of(page)
        }
        health = (
            Health.HEALTHY if is_approved or not at_stake else self._health(tx, topic, host, absent, at_stake)
        )
        states = apply_findings(tx, evident, Health.HEALTHY, archives) | apply_findings(
            tx, absent, health, archives
        )
        left = [page for page, new in states.items() if new in HIDDEN and page.presence not in HIDDEN]
        save_redirects(tx, {page.id: page.redirect for page in left if page.redirect})
        self.dropped += len(left)
        self.unwell.pop(host, None)
        if health is Health.UNHEALTHY and (lacking := sum(page.is_in_doubt for page in absent)):
            self.unwell[host] = lacking

    def _health(
        self,
        tx: Transaction,
        topic: Topic,
        host: str,
        absent: Collection[PageRow],
        at_stake: Collection[PageRow],
    ) -> Health:
        """Return whether a site is to be believed about its missing pages. It may queue witnesses.

        `at_stake` are those of the `absent` pages whose state depends on the answer.
        """
        missing = [page for page in absent if page.is_in_doubt]
        since = min((page.absent_since if page.is_in_doubt else page.sign_at) or 0.0 for page in at_stake)
        answered, failing = tx.absences.count_answers(host, since)
        # A site's lists may come from a cache while its articles are down, so only the same kind counts.
        kinds = {page.kind for page in at_stake}
        alike = sum(answered[kind] for kind in kinds)
        wanted = max(MASS_PAGES, math.ceil(len(missing) * (1 - MASS_SHARE) / MASS_SHARE)) - alike
        is_sample_short = False
        if wanted > 0 and len(missing) <= MAX_MISSING_TO_SAMPLE:
            witnesses = find_witnesses(tx, topic, host, since, wanted, kinds)
            is_sample_short = bool(witnesses) and alike < MASS_PAGES
            if witnesses and host not in self._sampled:
                self._sampled.add(host)
                queue_witnesses(tx, witnesses)
                return Health.UNKNOWN
        seeds = [seed for seed in tx.pages.seeds_at(host) if seed.outcome != Outcome.REDIRECTED]
        are_seeds_down = bool(seeds) and all(seed.failures for seed in seeds)
        is_down = (are_seeds_down or not answered.total()) and answered.total() + failing + len(missing) > 1
        if is_down or is_mass_drop(len(missing) + failing, alike):
            return Health.UNHEALTHY
        return Health.UNKNOWN if is_sample_short else Health.HEALTHY


def find_witnesses(
    tx: Transaction,
    topic: Topic,
    host: str,
    since: float,
    count: int,
    kinds: Collection[str],
    referrer: int | None = None,
) -> list[PageRow]:
    """Return up to `count` stored pages of a site that have not been fetched since `since`.

    Pages of these kinds come first, and among them those with this referrer.
    """
    policy = FrontierPolicy(topic.settings)
    unasked = tx.absences.witness_candidates(host, since, count, kinds, referrer)
    return [page for page in unasked if not policy.refusal(page.position)]


def queue_witnesses(tx: Transaction, pages: Collection[PageRow]) -> None:
    """Queue these pages ahead of all others."""
    tx.frontier.requeue(
        {page: {"attempts": 0, "redirects": 0, "priority": WITNESS_PRIORITY} for page in pages}
    )


def save_redirects(tx: Transaction, targets: Mapping[int, int]) -> None:
    """Have links to these pages count for the pages that they redirect to."""
    rows = {page: pack_links([target], [0.0], [LinkText("", "", "")]) for page, target in targets.items()}
    tx.links.save(rows, is_redirect=True)


def _findings(tx: Transaction, pages: list[PageRow]) -> dict[PageRow, Finding]:
    """Return what each page's last fetch says of it, with redirects followed to their ends."""
    ends = {page: end for page in pages if page.redirect and (end := tx.pages.end_of_redirects(page))}
    sources: dict[int, set[int]] = defaultdict(set)
    for page, end in ends.items():
        sources[end.id].add(page.id)
    for first in tx.pages.get({end.referrer or 0 for end in ends.values()}).values():
        sources[first.redirect or 0] |= {first.id} if first.is_stored else set()
    findings = {}
    for page in pages:
        sign = Sign(page.sign or "")
        decision = Decision(_OUTCOMES[sign], page.problem or page.reason)
        if page.redirect:
            end = ends.get(page)
            sign = _meaning_of_redirect(page, end, len(sources[end.id]) > 1) if end else Sign.SILENCE
        findings[page] = Finding(Observation(sign, page.sign_at or 0.0), decision)
    return findings


def _meaning_of_redirect(page: PageRow, end: PageRow, is_shared: bool) -> Sign:
    """Return the sign that a stored page's redirect amounts to, going by the page at which it ends."""
    is_permanent = page.sign == Sign.MOVED
    if end.waiting or end.sign == Sign.SILENCE:
        return Sign.SILENCE
    is_login = looks_like_login(end.url) or _SINGLE_SIGN_ON.search(end.url)
    if end.sign == Sign.LOCKED or (is_login and not looks_like_login(page.url)):
        return Sign.LOCKED
    if end.sign == Sign.NOT_FOUND or (page.depth and end.url == f"{origin_of(end.url)}/"):
        return Sign.NOT_FOUND
    if end.sign in (Sign.ERROR, Sign.REFUSED):
        return Sign.REFUSED
    if is_shared or _ERROR_URL.search(end.url.removeprefix(origin_of(end.url))):
        return Sign.NOT_FOUND if is_permanent else Sign.REFUSED
    if not is_permanent:  # what another site shows in its place is never seen, so only time can tell
        return Sign.REPLACED if end.outcome == Outcome.OUT_OF_SCOPE else Sign.DIVERTED
    return Sign.MOVED if end.is_stored else Sign.NOT_FOUND
