"""A run's statistics and warnings, and the reason if it kept nothing."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from longline.crawl.commit import CommittedVisit, VisitResult
from longline.crawl.redirects import is_former_landing
from longline.fetch.results import Failure, Redirect, Unchanged
from longline.focus.scope import OUTSIDE
from longline.gather.coverage import SiteCoverage, coverage
from longline.messages import Message, about, joined
from longline.model import Decision, Outcome
from longline.pipeline.processor import ProcessedPage, UnreadablePage
from longline.runtime import Topic
from longline.store.page_rows import PageRow
from longline.urls import host_of, page_id

OUTSIDE_HOSTS_SHOWN = 8
WARNINGS_SHOWN = 20


@dataclass(slots=True)
class CrawlSummary:
    """What one run of a crawl did, and what the topic holds after it."""

    topic: str
    fetched: int = 0  # as counted against the page budget
    answered: int = 0  # of those, the ones that came with a body
    unchanged: int = 0
    dropped: int = 0  # pages that left search, as their sites no longer give them
    spared: int = 0  # missing pages that stay until a mass removal is allowed
    outcomes: Counter[Outcome] = field(default_factory=Counter)  # of the pages that this run visited
    totals: Counter[Outcome] = field(default_factory=Counter)  # of all URLs that the topic has met
    waiting: int = 0
    outside_hosts: list[tuple[str, int]] = field(default_factory=list)  # with the links to each
    resting_hosts: dict[str, Message] = field(default_factory=dict)  # left for the next run, and why
    failed_seeds: dict[str, Message] = field(default_factory=dict)
    failed_logins: dict[str, Message] = field(default_factory=dict)  # by host
    warnings: list[Message] = field(default_factory=list)
    sites: list[SiteCoverage] = field(default_factory=list)  # what has been gathered from each, in all runs
    why_nothing_kept: Message | None = None
    stopped: bool = False
    seconds: float = 0.0

    @property
    def kept(self) -> int:
        """How many pages the topic now keeps, from all runs."""
        return self.totals[Outcome.KEPT]

    @property
    def failure(self) -> Message | None:
        """Why the run counts as failed, which is a failed login or seed. None if it does not."""
        if self.failed_logins:
            return joined(about(host, reason) for host, reason in self.failed_logins.items())
        if not self.failed_seeds:
            return None
        (seed, reason), *others = self.failed_seeds.items()
        if not others:
            return Message("seed-failed", "cannot fetch the seed {seed}: {cause}", seed=seed, cause=reason)
        return Message(
            "seeds-failed",
            "cannot fetch the seed {seed}: {cause} (and {count} more)",
            seed=seed,
            cause=reason,
            count=len(others),
        )


class CrawlStats:
    """The counters and warnings that a run gathers, from which its `CrawlSummary` is made."""

    def __init__(self, name: str) -> None:
        self.summary = CrawlSummary(name)
        self.answering_hosts: set[str] = set()
        self._warnings: dict[tuple[str, str], Message] = {}  # by kind, and the plugin, host or URL
        self._outside: Counter[str] = Counter()
        self._soft_errors: Counter[str] = Counter()  # by host

    def add(self, committed: CommittedVisit) -> None:
        """Count one committed visit."""
        (page, result, *_), decision, costs_budget = committed
        summary = self.summary
        if decision and decision.outcome is Outcome.NO_SITEMAP:
            return
        self._warn(page, result, decision)
        summary.fetched += costs_budget
        if isinstance(result, ProcessedPage | Unchanged | UnreadablePage):
            summary.answered += 1
            self.answering_hosts.add(page.host)
        elif isinstance(result, Redirect) and page.depth == 0:
            self.answering_hosts.add(page.host)
        elif decision and isinstance(result, Failure) and result.status == 200 and result.meaning:
            summary.answered += 1
            self._soft_errors[page.host] += decision.outcome is Outcome.UNREACHABLE
        summary.unchanged += isinstance(result, Unchanged) and costs_budget
        if decision:
            summary.outcomes[decision.outcome] += 1
        summary.failed_seeds.pop(page.url, None)
        if (
            page.depth == 0
            and isinstance(result, Failure)
            and result.decision.outcome not in (Outcome.ROBOTS_DENIED, Outcome.NOINDEX)
        ):
            summary.failed_seeds[page.url] = result.decision.reason
        if isinstance(result, ProcessedPage):
            self._outside.update(
                [
                    host_of(scored_link.url)
                    for scored_link in result.scored_links
                    if scored_link.refusal == OUTSIDE
                ]
            )

    def _warn(self, page: PageRow, result: VisitResult, decision: Decision | None) -> None:
        """Note warnings about what the owner can put right, once for each host or plugin."""
        refusals = (
            {scored_link.refusal for scored_link in result.scored_links}
            if isinstance(result, ProcessedPage)
            else ()
        )
        for outcome, reason in filter(None, [decision, *refusals]):
            if outcome is Outcome.PLUGIN_FAILED:
                plugin = Message.of(reason).parameters.get("plugin", reason)
                self._warnings.setdefault((outcome, plugin), about(page.url, reason))
            elif outcome in (Outcome.BLOCKED, Outcome.NEEDS_LOGIN):
                self._warnings.setdefault((outcome, page.host), about(page.url, reason))

    def merge(self, other: "CrawlStats") -> None:
        """Add another fetcher's statistics.

        `fetched` is left out, since the store counts that even for a fetcher that dies.
        """
        ours, theirs = self.summary, other.summary
        for name in ("answered", "unchanged"):
            setattr(ours, name, getattr(ours, name) + getattr(theirs, name))
        ours.resting_hosts |= theirs.resting_hosts
        ours.failed_seeds |= theirs.failed_seeds
        ours.failed_logins |= theirs.failed_logins
        self.answering_hosts |= other.answering_hosts
        self._warnings |= other._warnings
        self._outside += other._outside
        self._soft_errors += other._soft_errors

    def close(self, topic: Topic, run: int, unwell: Mapping[str, int]) -> CrawlSummary:
        """Complete the summary from the store, and return it.

        `unwell` has the hosts that seem to be down, each with the number of stored pages that it lacks.
        """
        summary = self.summary
        outages = (
            Message(
                "host-down",
                "{host} seems to be down or in maintenance: it did not give {count:,} of its pages; "
                "what was stored stays",
                host=host,
                count=count,
            )
            for host, count in (self._soft_errors | Counter(unwell)).items()
        )
        summary.warnings += [*outages, *self._warnings.values()][:WARNINGS_SHOWN]
        summary.outside_hosts = self._outside.most_common(OUTSIDE_HOSTS_SHOWN)
        summary.sites = coverage(topic)
        with topic.store.read() as tx:
            summary.totals, summary.waiting = tx.pages.outcomes(), tx.frontier.size()
            summary.spared = tx.absences.held(limit=0, only_crawled=True)[0]
            for page in tx.pages.get([page_id(topic.store.id, url) for url in summary.failed_seeds]).values():
                if is_former_landing(tx, topic, page):
                    summary.failed_seeds.pop(page.url, None)
            # Verdicts have changed since the pages were fetched.
            summary.outcomes = tx.runs.outcomes(run)
        if not summary.kept and not summary.stopped:
            summary.why_nothing_kept = self._diagnose(topic)
        return summary

    def _diagnose(self, topic: Topic) -> Message:
        """Return the likeliest reason why the topic keeps no page."""
        totals, focus = self.summary.totals, topic.settings.focus
        with topic.store.read() as tx:
            if count := totals[Outcome.OFF_TOPIC]:
                [best] = tx.documents.by_relevance(kept=False, limit=1).values()
                return Message(
                    "crawl-nothing-on-topic",
                    "no page is close enough to the keywords: of {count:,} read, the best has relevance "
                    "{best}, and focus.threshold is {threshold}. "
                    "Add keywords in the pages' own language, or lower the threshold; "
                    "nothing need be fetched again",
                    count=count,
                    best=format(best, ".3f"),
                    threshold=format(focus.threshold, "g"),
                )
            # Outcomes are declared from the furthest that a page can get to the least.
            informative = [
                outcome
                for outcome in Outcome
                if totals[outcome] and outcome not in (Outcome.REDIRECTED, Outcome.FEED)
            ]
            [page] = tx.pages.with_outcome(next(iter(informative or totals)), limit=1)
        if page.outcome == Outcome.OUT_OF_SCOPE:
            return Message(
                "seed-leaves-site",
                "the seed redirects to {url}, which is another site; add that as a seed",
                url=page.url,
            )
        return about(page.url, self.summary.resting_hosts.get(page.host) or page.problem or page.reason)
