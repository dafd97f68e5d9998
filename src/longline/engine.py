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
from longline.jobs import indexing
from longline.jobs.control import Control, Progress
from longline.jobs.export import rows, write_jsonl
from longline.jobs.status import Explanation, Status, status, why
from longline.runtime import Runtime, Topic
from longline.search.results import Results
from longline.search.searcher import search
from longline.settings import files
from longline.settings.home import Home
from longline.settings.topic import CrawlSettings
from longline.urls import parse_typed

if TYPE_CHECKING:
    from longline.jobs.crawl.summary import CrawlSummary
    from longline.jobs.reindex import ReindexSummary

OnProgress = Callable[[Progress], None]


class Longline:
    """One home: `home`, else $LONGLINE_HOME, else the user's data folder. Threads may share it."""

    def __init__(self, home: str | os.PathLike[str] | None = None) -> None:
        self.home = Home(home)
        self._runtime = Runtime(self.home)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._runtime.close()

    def topics(self) -> list[str]:
        return self.home.topic_names()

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
        if seeds or keywords:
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
        self, topic: str, query: str, limit: int = 10, *, offset: int = 0, top_terms: int = 10
    ) -> Results:
        """Documents that hold every word come first; looser matches fill the page, marked `partial`."""
        return search(self._searchable(topic), query, limit, offset, top_terms)

    def _searchable(self, name: str) -> Topic:
        topic = self._runtime.topic(name)
        if not topic.index.exists():
            indexing.drain(topic)
        return topic

    @overload
    def status(self) -> list[Status]: ...
    @overload
    def status(self, topic: str) -> Status: ...
    def status(self, topic: str | None = None) -> Status | list[Status]:
        """One topic's state, or every topic's."""
        if topic is None:
            return [self.status(name) for name in self.topics()]
        return status(self._runtime.topic(topic))

    def why(self, topic: str, url: str) -> Explanation:
        """What became of `url`, and the reason."""
        opened = self._runtime.topic(topic)
        try:
            return why(opened, parse_typed(url))
        except ValueError as error:
            raise SettingsError(str(error)) from None

    def documents(self, topic: str) -> Iterator[dict[str, Any]]:
        """The kept documents, as `export` writes them."""
        return rows(self._runtime.topic(topic))

    def export(self, topic: str, output: str | os.PathLike[str] | BinaryIO, format: str = "jsonl") -> int:
        """Write the kept documents to a path or a binary stream, and say how many there were."""
        opened = self._runtime.topic(topic)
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


def _control(progress: OnProgress | None, stop: threading.Event | None) -> Control:
    return Control(progress or (lambda _: None), stop or threading.Event())
