"""`Longline`, the Python API. The command line and the web site are faces of it.

Jobs are imported where they are used, so that a search does not wait for the crawler's libraries to load.
"""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Self, overload

from longline.errors import SeedError, SettingsError
from longline.jobs.control import Control, Progress
from longline.jobs.evaluation import Evaluation, evaluate
from longline.jobs.export import rows, write_jsonl
from longline.jobs.judgment_files import read_judgments, read_queries
from longline.jobs.reader_log import ReaderLogger
from longline.jobs.report import Report, report
from longline.jobs.status import Explanation, Status, status, why
from longline.jobs.suggest import Suggestion
from longline.jobs.upkeep import Upkeep
from longline.runtime import Runtime, Topic
from longline.search.guidance import complete
from longline.search.results import Request, Results
from longline.search.searcher import search
from longline.settings import files
from longline.settings.home import Home
from longline.settings.topic import CrawlSettings, TopicSettings
from longline.urls import parse_typed

if TYPE_CHECKING:
    from longline.jobs.crawl.summary import CrawlSummary
    from longline.jobs.reindex import ReindexSummary
    from longline.jobs.teaching import Teacher

OnProgress = Callable[[Progress], None]


class Longline:
    """One home: `home`, else $LONGLINE_HOME, else the user's data folder. Threads may share it."""

    def __init__(self, home: str | os.PathLike[str] | None = None) -> None:
        self.home = Home(home)
        self.patience: float | None = None  # seconds that a call waits for changed settings to take effect
        self._runtime = Runtime(self.home)
        self._upkeep = Upkeep()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._runtime.close()

    def topics(self) -> list[str]:
        return self.home.topic_names()

    def extend(self, topic: str, seeds: Sequence[str] = (), keywords: Sequence[str] = ()) -> None:
        """Add to a topic's file, which is made if it is new."""
        self.home.extend_topic(topic, seeds, keywords)

    def crawl(
        self,
        topic: str,
        seeds: Sequence[str] = (),
        keywords: Sequence[str] = (),
        *,
        depth: int | None = None,
        max_pages: int | None = None,
        refresh: bool = False,
        progress: OnProgress | None = None,
        stop: threading.Event | None = None,
    ) -> "CrawlSummary":
        """Fetch what is new or due (`refresh`: everything), and return once it is all searchable.

        `seeds` and `keywords` are added to the topic, which is made if it is new. `depth` and `max_pages`
        hold for this run. Setting `stop` ends it cleanly. Raises SeedError if no seed's site answered.
        """
        from longline.jobs.crawl.run import crawl

        limits = {
            key: value for key, value in (("depth", depth), ("max_pages", max_pages)) if value is not None
        }
        files.validate(CrawlSettings, limits, "options")
        if seeds or (keywords and self.home.topic(topic)):  # with no seeds, a new name is a slip
            self.home.extend_topic(topic, seeds, keywords, depth)
        opened = self._runtime.topic(topic)
        settings, path = opened.settings, self.home.topic_path(topic)
        if not settings.seeds:
            raise SettingsError(f'{path}: the topic has no seeds; add seeds = ["https://…"] or pass --seed')
        settings = settings.model_copy(update={"crawl": settings.crawl.model_copy(update=limits)})

        control = _control(progress, stop)
        summary = control.run(crawl(replace(opened, settings=settings), refresh, control))
        if summary.failed_seeds and not summary.answered and not summary.stopped:
            raise SeedError(summary.describe_failed_seeds())
        return summary

    def search(
        self,
        topic: str | Sequence[str],
        query: str = "",
        limit: int = 10,
        *,
        offset: int = 0,
        sort: str | None = None,
        top_terms: int = 10,
        fold: bool = True,
        explain: bool = False,
    ) -> Results:
        """Search one topic or several. Documents that hold every word come first; an empty query browses."""
        return search(self._several(topic), Request(query, limit, offset, sort, top_terms, fold, explain))

    def complete(self, topic: str | Sequence[str], typed: str, limit: int = 8) -> list[str]:
        """Queries that finish the last word of `typed`, which may be pinyin."""
        return complete(self._several(topic), typed, limit)

    def evaluate(
        self,
        topic: str,
        queries: str | os.PathLike[str],
        judgments: str | os.PathLike[str],
        cutoff: int = 10,
        *,
        progress: OnProgress | None = None,
    ) -> Evaluation:
        """Measure the ranking against a file of queries and a file of judgments, as BEIR or TREC has them."""
        asked, judged = read_queries(Path(queries)), read_judgments(Path(judgments))
        return evaluate(self._current(topic), asked, judged, cutoff, _control(progress, None))

    def _several(self, names: str | Sequence[str]) -> list[Topic]:
        return [
            self._current(name)
            for name in dict.fromkeys(names.split(",") if isinstance(names, str) else names)
        ]

    def _current(self, name: str) -> Topic:
        topic = self._runtime.topic(name)
        self._upkeep.ensure(topic, self.patience)
        return topic

    @overload
    def status(self) -> list[Status]: ...
    @overload
    def status(self, topic: str) -> Status: ...
    def status(self, topic: str | None = None) -> Status | list[Status]:
        """One topic's state, or every topic's."""
        if topic is None:
            return [self.status(name) for name in self.topics()]
        return status(self._current(topic))

    def why(self, topic: str, url: str) -> Explanation:
        """What became of `url`, and the reason."""
        opened = self._current(topic)
        try:
            return why(opened, parse_typed(url))
        except ValueError as error:
            raise SettingsError(str(error)) from None

    def documents(self, topic: str) -> Iterator[dict[str, Any]]:
        """The kept documents, as `export` writes them."""
        return rows(self._current(topic))

    def export(self, topic: str, output: str | os.PathLike[str] | BinaryIO, format: str = "jsonl") -> int:
        """Write the kept documents to a path or a binary stream, and say how many there were."""
        opened = self._current(topic)
        if format.lower() != "jsonl":
            raise SettingsError(f"unknown export format {format!r}; use jsonl")
        if not isinstance(output, str | os.PathLike):
            return write_jsonl(opened, output)
        with files.replacing(Path(output)) as file:
            return write_jsonl(opened, file)

    def reindex(
        self, topic: str, *, progress: OnProgress | None = None, stop: threading.Event | None = None
    ) -> "ReindexSummary":
        """Read the stored originals again and build a new index. Nothing is fetched; searches go on."""
        from longline.jobs.reindex import reindex

        control = _control(progress, stop)
        return control.run(reindex(self._runtime.topic(topic), control))

    def report(self, topic: str, run: int | None = None) -> Report:
        """On the given crawl, or the latest that fetched anything."""
        return report(self._current(topic), run)

    def teach(self, topic: str) -> "Teacher":
        """For trying pages against the topic, marking examples, and reviewing what it left out."""
        from longline.jobs.teaching import Teacher

        return Teacher(self._current(topic))

    def suggest_keywords(self, topic: str, limit: int = 20) -> list[Suggestion]:
        from longline.jobs.suggest.keywords import suggest_keywords

        return suggest_keywords(self._current(topic), limit)

    def suggest_seeds(
        self,
        topic: str,
        limit: int = 20,
        *,
        query: str | None = None,
        saved_page: str | os.PathLike[str] | None = None,
    ) -> list[Suggestion]:
        """From every source there is, or only from the `saved_page` of search results."""
        from longline.jobs.suggest import search_engines, seeds

        opened, settings = self._current(topic), self.home.settings()
        if saved_page:
            return seeds.merge(opened, [search_engines.read_saved(opened, Path(saved_page))], limit)
        if query and not (settings.discovery.searxng or settings.discovery.search_url):
            raise SettingsError(
                "no search engine to ask: set discovery.searxng or search_url in longline.toml"
            )
        days, others = (
            settings.server.log_days,
            [self._current(name) for name in self.topics() if name != topic],
        )
        sources = [
            *search_engines.ask(opened, settings.discovery, query),
            *seeds.hubs_and_authorities(opened),
            *(seeds.from_other_topic(opened, other, days) for other in others),
            seeds.opened_by_readers(opened, days),
        ]
        return seeds.merge(opened, sources, limit)

    def reject(self, topic: str, seeds: Sequence[str] = (), keywords: Sequence[str] = ()) -> None:
        """Never suggest these again."""
        given = files.validate(TopicSettings, {"seeds": seeds, "keywords": keywords}, "options")
        with self._runtime.topic(topic).store.write() as tx:
            tx.rejections.add(given.seeds + [keyword.text for keyword in given.weighted_keywords])

    def start_reader_log(self) -> ReaderLogger:
        """For a server to note searches and clicks in. Close it when the server stops."""
        return ReaderLogger(self.home.settings().server.log_days, self._runtime.topic, self.topics)


def _control(progress: OnProgress | None, stop: threading.Event | None) -> Control:
    return Control(progress or (lambda _: None), stop or threading.Event())
