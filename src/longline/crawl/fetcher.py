"""One process's share of a run. On one machine there is one fetcher; on a cluster, one for each worker."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from longline.crawl.commit import CommittedVisit
from longline.crawl.crawler import Crawler
from longline.crawl.host_slot import RestingHosts
from longline.crawl.revisits import RevisitPolicy
from longline.crawl.scheduler import Scheduler
from longline.crawl.summary import CrawlStats
from longline.fetch.access import WebAccess
from longline.focus.scope import Scope
from longline.gather.gatherer import Gatherer
from longline.learning.model_store import load_topic_model
from longline.logs import get_logger
from longline.messages import Message
from longline.model import Decision
from longline.pipeline.processor import ProcessedPage, ProcessorSpec
from longline.runner.pool import WorkerPool
from longline.runner.retry import with_retries
from longline.runtime import Topic

_log = get_logger(__name__)


@dataclass(frozen=True, slots=True)
class RunConfig:
    """What every fetcher is told about its run."""

    run: int
    is_watching: bool
    resting_hosts: Mapping[str, Message]


class Fetcher:
    """A crawler with its scheduler and worker processes. It serves as the crawler's `CrawlCallbacks`."""

    def __init__(
        self,
        topic: Topic,
        run_config: RunConfig,
        stats: CrawlStats,
        web: WebAccess,
        should_stop: Callable[[], bool],
        on_commit: Callable[[int], int],
    ) -> None:
        """Prepare to fetch for a run.

        `on_commit` is told how many pages were processed, may steer the next claims, and says how many wait.
        """
        self.stats = stats
        self._topic = topic
        self._run = run_config.run
        self._web = web
        self._should_stop = should_stop
        self._on_commit = on_commit
        self._gatherer = Gatherer(topic, web)
        self._waiting = 0
        self._budget_left = topic.settings.crawl.max_pages
        self._resting_hosts = RestingHosts(run_config.resting_hosts)
        self._scheduler = Scheduler(
            topic, run_config.run, RevisitPolicy(topic.settings.freshness, run_config.is_watching)
        )
        with topic.store.read() as tx:
            self._spec = ProcessorSpec(topic.store.id, topic.settings, load_topic_model(tx))
        self._scope = Scope(topic.settings, self._spec.topic_model.barren)
        self._workers = WorkerPool(topic.processes, self._spec)

    async def work(self) -> None:
        """Crawl until nothing is left to fetch, the budget is spent or `should_stop` says so."""

        async def crawl() -> None:
            self._follow_topic_model()
            await Crawler(
                self._topic,
                self._scheduler,
                self._web,
                self._workers,
                self,
                self._resting_hosts,
                self._gatherer,
            ).run()

        async with self._workers:
            await with_retries(crawl, self._should_stop)
        self.stats.summary.resting_hosts = self._resting_hosts.reasons
        self.stats.summary.failed_logins = self._resting_hosts.failed_logins

    @property
    def busy_seconds(self) -> float:
        return self._workers.busy_seconds

    def should_stop(self) -> bool:
        return self._should_stop()

    def is_budget_short(self) -> bool:
        return self._waiting > self._budget_left

    def refusal(self, url: str) -> Decision | None:
        return self._scope.barren_refusal(url)

    def is_seed_site(self, url: str) -> bool:
        return self._scope.in_seed_sites(url)

    def committed(self, batch: list[CommittedVisit]) -> None:
        for each in batch:
            self.stats.add(each)
            if each.decision:
                _log.info("%s is %s: %s", each.visit.page.url, *each.decision)
            else:
                _log.info("%s will be tried again", each.visit.page.url)
        self._waiting = self._on_commit(sum(isinstance(each.visit.result, ProcessedPage) for each in batch))
        if batch:
            self._follow_topic_model()

    def _follow_topic_model(self) -> None:
        """Reload the remaining budget, and give the workers the topic model if it has changed."""
        with self._topic.store.read() as tx:
            topic_model, self._budget_left = (
                load_topic_model(tx, self._spec.topic_model),
                tx.budgets.get(self._run).left,
            )
        if topic_model is not self._spec.topic_model:
            self._workers.spec = self._spec = replace(self._spec, topic_model=topic_model)
            self._scope = Scope(self._topic.settings, topic_model.barren)
