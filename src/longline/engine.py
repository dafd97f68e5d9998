"""`Longline`, the Python API, on which the command line and the web site are built.

Most modules are imported where they are used, so that a search does not wait for the crawler's libraries.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Self, overload

from longline.errors import LoginError, SeedError, SettingsError
from longline.indexing import indexer
from longline.maintenance.reconciler import Reconciler
from longline.messages import Message, about
from longline.model import Response
from longline.runner.control import Control, Progress
from longline.runtime import Runtime, Topic
from longline.search.completion import complete
from longline.search.documents import DocumentPart
from longline.search.results import Results, SearchRequest, parse_id
from longline.search.rows.results import Rows
from longline.search.service import SearchService
from longline.settings import files
from longline.settings.home import Home
from longline.settings.topic import CrawlSettings, TopicSettings
from longline.urls import url_or_host

if TYPE_CHECKING:
    from longline.accounts.accounts import Accounts
    from longline.crawl.summary import CrawlSummary
    from longline.ingest.ingester import AddSummary
    from longline.learning.suggest import CategorySuggestion, Suggestion
    from longline.learning.teaching import Teacher
    from longline.maintenance.backends import Backend
    from longline.maintenance.backup import BackupSummary
    from longline.maintenance.models.home_model import HomeModel
    from longline.maintenance.move import MoveSummary
    from longline.maintenance.nutch.topic import Import
    from longline.maintenance.reindex import ReindexSummary
    from longline.pipeline.direct_fetch import LoginTrial
    from longline.reports.crawl_report import Report
    from longline.reports.evaluation import Evaluation
    from longline.reports.list_preview import ListPreview
    from longline.reports.preview import Preview
    from longline.reports.status import Explanation, Status
    from longline.search.query_log import QueryLogger
    from longline.subscriptions.courier import NotifySummary
    from longline.subscriptions.dispatcher import Dispatcher
    from longline.subscriptions.states import SubscriptionState

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
OnProgress = Callable[[Progress], None]


class Longline:
    """The search engine of one home, which is the folder that holds topics and their data.

    The folder is `home`, else $LONGLINE_HOME, else the user's data folder. Threads may share an instance.
    """

    def __init__(self, home: str | os.PathLike[str] | None = None) -> None:
        self.home = Home(home)
        # Seconds that a call waits for changed settings to take effect. None waits until they have.
        self.rebuild_timeout: float | None = None
        self.search_service = SearchService(self.open_topic, indexer.drain)
        self.runtime = Runtime(self.home)
        self._reconciler = Reconciler()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the home's databases and indexes."""
        self.runtime.close()

    @cached_property
    def accounts(self) -> Accounts:
        """The users of the search site and the console."""
        from longline.accounts.accounts import Accounts

        return Accounts(self.runtime.home_store())

    @property
    def model(self) -> HomeModel:
        """The embedding model, with which searches and crawls go by meaning too."""
        from longline.maintenance.models.home_model import HomeModel

        return HomeModel(self.runtime, self._valid_topics)

    def topics(self) -> list[str]:
        """Return the names of the home's topics."""
        return self.home.topic_names()

    def extend(self, topic: str, seeds: Sequence[str] = (), keywords: Sequence[str] = ()) -> None:
        """Add seeds and keywords to a topic's file. The topic is made if it is new."""
        self.runtime.refuse_orphans_name(topic)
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
        mass_removal: bool = False,
        progress: OnProgress | None = None,
        stop: threading.Event | None = None,
    ) -> CrawlSummary:
        """Fetch what is new or due, or with `refresh` everything, and return once it is all searchable.

        `seeds` and `keywords` are added to the topic, which is made if it is new. `depth` and `max_pages`
        hold for this run. Setting `stop` ends it cleanly. It raises SeedError or LoginError if no site
        answered.
        """
        from longline.crawl.run import crawl

        load = self._topic_loader(topic, seeds, keywords, depth, max_pages, mass_removal)
        control = _control(progress, stop)
        summary = control.run(crawl(load, refresh, control))
        if summary.failure and not summary.answered and not summary.stopped:
            raise (LoginError if summary.failed_logins else SeedError)(summary.failure)
        return summary

    def watch(
        self,
        topic: str,
        seeds: Sequence[str] = (),
        keywords: Sequence[str] = (),
        *,
        depth: int | None = None,
        max_pages: int | None = None,
        refresh: bool = False,
        mass_removal: bool = False,
        on_run: Callable[[CrawlSummary], None] | None = None,
        progress: OnProgress | None = None,
        stop: threading.Event | None = None,
    ) -> None:
        """Crawl now and whenever something is due, until `stop` is set. A site's failure does not end it.

        `on_run` is called with the summary of each run.
        """
        from longline.crawl.watch import watch

        load, control = (
            self._topic_loader(topic, seeds, keywords, depth, max_pages, mass_removal),
            _control(progress, stop),
        )
        with closing(self.start_dispatcher(topic)):
            control.run(watch(load, refresh, control, on_run or (lambda _: None)))

    def _topic_loader(
        self,
        topic: str,
        seeds: Sequence[str],
        keywords: Sequence[str],
        depth: int | None,
        max_pages: int | None,
        mass_removal: bool,
    ) -> Callable[[], Topic]:
        """Add the seeds and keywords, and return a function that opens the topic with these limits."""
        from longline.crawl.settings_watcher import topic_to_crawl

        given = {"depth": depth, "max_pages": max_pages, "mass_removal": mass_removal or None}
        limits = {key: value for key, value in given.items() if value is not None}
        files.validate(CrawlSettings, limits, files.FROM_OPTIONS)
        if seeds or (keywords and self.home.topic(topic)):  # a new name without seeds is a mistake
            self.runtime.refuse_orphans_name(topic)
            self.home.extend_topic(topic, seeds, keywords, depth)
        return partial(topic_to_crawl, self.runtime, topic, **limits)

    def try_logins(self, topic: str, only: int | None = None) -> list[LoginTrial]:
        """Try each of the topic's logins, or the one at position `only`, and return the steps of each."""
        from longline.pipeline.direct_fetch import try_logins

        opened = self.runtime.topic(topic)
        if not opened.settings.logins:
            raise SettingsError(
                about(
                    self.home.topic_path(topic),
                    Message("topic-needs-logins", "the topic has no [[logins]] entry"),
                )
            )
        return Control().run(try_logins(opened, only))

    def preview(self, topic: str, source: str, rules: Sequence[Mapping[str, Any]] | None = None) -> Preview:
        """Return what the topic's rules, or else the given ones, do to a page or file. Nothing is stored."""
        from longline.pipeline.named_sources import open_original
        from longline.reports.preview import preview_of

        opened = self.runtime.topic(topic)
        if rules is not None:
            tried = files.validate(TopicSettings, {"rules": rules}, files.FROM_OPTIONS).rules
            opened = replace(opened, settings=opened.settings.model_copy(update={"rules": tried}))
        return preview_of(*open_original(opened, source), opened.settings)

    def preview_list(self, topic: str, recipe: Mapping[str, Any]) -> ListPreview:
        """Return what a recipe, with the keys of a [[lists]] entry, gives now. Nothing is stored."""
        from longline.reports.list_preview import preview_list

        [tried] = files.validate(TopicSettings, {"lists": [recipe]}, files.FROM_OPTIONS).lists
        return preview_list(self.runtime.topic(topic), tried)

    def import_nutch(self, topic: str, paths: Paths) -> Import:
        """Make a topic from Nutch's seed lists and configuration files, or the folders that hold them."""
        from longline.maintenance.nutch.topic import import_nutch

        self.runtime.refuse_orphans_name(topic)
        return import_nutch(self.home, topic, [Path(each).expanduser() for each in _as_texts(paths)])

    def add(
        self,
        topic: str,
        paths: Paths,
        *,
        rows: bool = False,
        key: str | None = None,
        mass_removal: bool = False,
        progress: OnProgress | None = None,
        stop: threading.Event | None = None,
    ) -> AddSummary:
        """Take in what is new or changed in files, folders and archives. The topic is made if it is new.

        With `rows`, each row of a CSV file is a document, named by the column `key`. A file that cannot be
        read is listed in the summary's `failures`; the rest go in.
        """
        from longline.ingest.files import AddOptions, add, list_files

        listing, control = list_files(_as_texts(paths), self.home.data), _control(progress, stop)
        if not self.home.has_topic(topic):
            self.extend(topic)
        opened = self.open_topic(topic).with_crawl(mass_removal=mass_removal or None)
        return control.run(add([opened], listing, AddOptions(False, rows, key), control))

    def classify(
        self,
        paths: Paths,
        *,
        rows: bool = False,
        key: str | None = None,
        progress: OnProgress | None = None,
        stop: threading.Event | None = None,
    ) -> AddSummary:
        """Add each document to the topics whose keywords it fits. The summary's `filed` says which."""
        from longline.ingest.files import AddOptions, add, list_files

        listing, control = list_files(_as_texts(paths), self.home.data), _control(progress, stop)
        if not (
            topics := [self.open_topic(name) for name in self.topics() if self.home.topic(name).keywords]
        ):
            raise SettingsError(
                Message("classify-needs-keywords", "no topic has keywords to sort documents by")
            )
        return control.run(add(topics, listing, AddOptions(True, rows, key), control))

    def sync(
        self,
        topic: str,
        *,
        mass_removal: bool = False,
        progress: OnProgress | None = None,
        stop: threading.Event | None = None,
    ) -> AddSummary:
        """Take in the inserts, updates and deletions in the topic's databases."""
        from longline.ingest.databases import sync

        opened = self.open_topic(topic).with_crawl(mass_removal=mass_removal or None)
        if not opened.settings.databases:
            raise SettingsError(
                about(
                    self.home.topic_path(topic),
                    Message("topic-needs-databases", "the topic has no [[databases]] entry"),
                )
            )
        control = _control(progress, stop)
        return control.run(sync(opened, control))

    def subscriptions(self, topic: str) -> list[SubscriptionState]:
        """Return the topic's subscriptions, its readers' too, each with what waits and what has failed."""
        from longline.subscriptions.states import subscription_states

        return subscription_states(self.runtime.topic(topic), self.home.last_valid_settings())

    def notify(self, topic: str, *, stop: threading.Event | None = None) -> NotifySummary:
        """Send now what the topic's subscriptions have waiting, digests too. What fails stays in the queue."""
        from longline.subscriptions.rounds import send_now

        return send_now(self.open_topic(topic), self.home.last_valid_settings(), stop or threading.Event())

    def remove(self, topic: str, targets: Paths) -> int:
        """Take URLs, files, folders or archives out of the topic, keep them out, and return the count."""
        from longline.maintenance.removal import remove

        return remove(self.runtime.topic(topic), _as_texts(targets))

    def undo_removal(self, topic: str, targets: Paths) -> int:
        """Let removed documents back in at the next crawl, add or sync, and return how many they are."""
        from longline.maintenance.removal import undo_removal

        return undo_removal(self.runtime.topic(topic), _as_texts(targets))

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
        similar_to: int | str | None = None,
        correct: bool = True,
        unkept: bool = False,
    ) -> Results:
        """Search one topic or several. Documents that hold every word come first; an empty query browses.

        With a hit's id as `similar_to`, the same query gives the copies that were folded into that hit.
        With `unkept`, it lists the matches among the pages that were judged off topic.
        """
        request = SearchRequest(
            query,
            limit,
            offset,
            sort,
            top_terms,
            fold,
            explain,
            similar_to=None if similar_to is None else parse_id(similar_to),
            correct=correct,
            only_unkept=unkept,
        )
        return self.search_service.search(_names(topic), request)

    def document(
        self, id: int | str, topic: str | None = None, *, part: int | None = None, query: str = ""
    ) -> DocumentPart | None:
        """Return the document that has a hit's `id`, or None if a search could not give it.

        Of a long text it gives `part`, or else the part that best shows `query`, or else the first.
        """
        names = [topic] if topic else [each.name for each in self._valid_topics(self.topics())]
        return self.search_service.document(names, parse_id(id), part, query)

    def rows(
        self, topic: str, query: str = "", limit: int = 20, *, offset: int = 0, sort: str | None = None
    ) -> Rows:
        """Search the rows of a topic's tables, and its records. `sort` is a header."""
        return self.search_service.rows(topic, SearchRequest(query, limit, offset, sort))

    def export_rows(
        self,
        topic: str,
        output: str | os.PathLike[str] | BinaryIO,
        query: str = "",
        *,
        sort: str | None = None,
    ) -> int:
        """Write all the rows that match a query as CSV, to a path or a binary stream. Return how many."""
        request = SearchRequest(query, sort=sort)
        if not isinstance(output, str | os.PathLike):
            return self.search_service.export_rows(topic, request, output)
        with files.atomic_write(Path(output).expanduser()) as file:
            return self.search_service.export_rows(topic, request, file)

    def complete(self, topic: str | Sequence[str], typed: str, limit: int = 8) -> list[str]:
        """Return queries that finish the last word of `typed`, which may be pinyin."""
        return complete(list(map(self.open_topic, _names(topic))), typed, limit)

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
        from longline.reports.evaluation import evaluate
        from longline.reports.judgment_files import read_judgments, read_queries

        parsed_queries, parsed_judgments = read_queries(Path(queries)), read_judgments(Path(judgments))
        return evaluate(
            self.open_topic(topic), parsed_queries, parsed_judgments, cutoff, _control(progress, None)
        )

    def _valid_topics(self, names: Sequence[str]) -> list[Topic]:
        """Open these topics, leaving out any whose file has a mistake."""
        topics = []
        for name in names:
            with suppress(SettingsError):
                topics.append(self.open_topic(name))
        return topics

    def open_topic(self, name: str) -> Topic:
        """Open a topic, and rebuild whatever changed settings have made outdated. It is for internal use."""
        topic = self.runtime.topic(name)
        self._reconciler.ensure(topic, self.rebuild_timeout)
        return topic

    @overload
    def status(self) -> list[Status]: ...
    @overload
    def status(self, topic: str, *, sites: bool = False) -> Status: ...
    def status(self, topic: str | None = None, *, sites: bool = False) -> Status | list[Status]:
        """Return one topic's status, or a list of every topic's. With `sites`, it has each site's lists and gaps.

        The list, and a status with `sites`, also count the vectors.
        """
        from longline.reports.status import status

        if topic is None:
            return [status(self.open_topic(name), with_vectors=True) for name in self.topics()]
        return status(self.open_topic(topic), sites, with_vectors=sites)

    def check_backends(self) -> list[Backend]:
        """Contact each backend that the settings name, and return its state."""
        from longline.maintenance.backends import check_backends

        return check_backends(self.runtime)

    def move(self, *, progress: OnProgress | None = None, stop: threading.Event | None = None) -> MoveSummary:
        """Copy the embedded data into the backends that the settings name, and verify it. It can resume."""
        from longline.maintenance.move import move

        return move(self.runtime, _control(progress, stop))

    def backup(self, path: str | os.PathLike[str], *, progress: OnProgress | None = None) -> BackupSummary:
        """Write the whole home, as it is at one moment, to one file. Crawls and the server may go on."""
        from longline.maintenance.backup import back_up

        return back_up(self.runtime, Path(path).expanduser(), _control(progress, None))

    def restore(self, path: str | os.PathLike[str], *, progress: OnProgress | None = None) -> list[Status]:
        """Fill this home, which must be new, from a backup, and build its indexes."""
        from longline.maintenance.backup import unpack_backup

        self.runtime.close()
        unpack_backup(self.home, Path(path).expanduser(), control := _control(progress, None))
        self.runtime = Runtime(self.home)
        control.report(Progress("indexing"))
        return [self.status(topic.name) for topic in self._valid_topics(self.topics())]

    def why(self, topic: str, url: str) -> Explanation:
        """Return what became of a URL, and the reason."""
        from longline.reports.status import why

        opened = self.open_topic(topic)
        try:
            return why(opened, url_or_host(url))
        except ValueError as error:
            raise SettingsError(Message.of(error)) from None

    def documents(self, topic: str) -> Iterator[dict[str, Any]]:
        """Yield the kept documents, as `export` writes them."""
        from longline.reports.export.rows import rows

        return rows(self.open_topic(topic))

    def export(self, topic: str, output: str | os.PathLike[str] | BinaryIO, format: str = "jsonl") -> int:
        """Write the kept documents to a path or a binary stream, and return how many there were.

        XML goes to one file for each document if the path is a folder, or is new and has no suffix.
        """
        from longline.reports.export.formats import export

        return export(self.open_topic(topic), output, format)

    def original(self, topic: str, page: int | str) -> Response | None:
        """Return the stored original of the kept document whose hit has `page` as its `id`, or None."""
        from longline.search.record_originals import kept_record_original
        from longline.store.warc import from_record

        opened, page = self.runtime.topic(topic), parse_id(page)
        with opened.store.read() as tx:
            if record := kept_record_original(tx, page):
                return record
            location = tx.locations.of_pages(tx.documents.signals([page])).get(page)
        return from_record(stored) if (stored := location and opened.read_original(page, location)) else None

    def reindex(
        self, topic: str, *, progress: OnProgress | None = None, stop: threading.Event | None = None
    ) -> ReindexSummary:
        """Read the stored originals again and build a new index. Nothing is fetched; searches go on."""
        from longline.maintenance.reindex import reindex

        control = _control(progress, stop)
        return control.run(reindex(self.runtime.topic(topic), control))

    def report(self, topic: str, run: int | None = None) -> Report:
        """Return a report on the given run, or else on the latest that fetched anything."""
        from longline.reports.crawl_report import report

        return report(self.open_topic(topic), run)

    def teach(self, topic: str) -> Teacher:
        """Return a teacher, which tests pages against the topic, marks examples and lists near misses."""
        from longline.learning.teaching import Teacher

        return Teacher(self.open_topic(topic), learns_at_once=self.rebuild_timeout is None)

    def suggest_keywords(self, topic: str, limit: int = 20) -> list[Suggestion]:
        """Suggest weighted keywords from the marked examples and the crawl so far."""
        from longline.learning.suggest.keywords import suggest_keywords

        return suggest_keywords(self.open_topic(topic), limit)

    def suggest_seeds(
        self,
        topic: str,
        limit: int = 20,
        *,
        query: str | None = None,
        saved_page: str | os.PathLike[str] | None = None,
    ) -> list[Suggestion]:
        """Suggest seeds from links, a search engine, other topics and readers' clicks.

        With `saved_page`, a file of search results, they come from that alone.
        """
        from longline.learning.suggest import search_engines, seeds

        opened, settings = self.open_topic(topic), self.home.settings()
        if saved_page:
            return seeds.merge(opened, [search_engines.read_saved(opened, Path(saved_page))], limit)
        if query and not (settings.discovery.searxng or settings.discovery.search_url):
            raise SettingsError(
                Message(
                    "discovery-needs-search-engine",
                    "no search engine to ask: set discovery.searxng or search_url in longline.toml",
                )
            )
        days, others = (
            settings.server.log_days,
            self._valid_topics([name for name in self.topics() if name != topic]),
        )
        sources = [
            *search_engines.ask(opened, settings.discovery, query),
            *seeds.hubs_and_authorities(opened),
            *(seeds.from_other_topic(opened, other, days) for other in others),
            seeds.opened_by_readers(opened, days),
        ]
        return seeds.merge(opened, sources, limit)

    def suggest_categories(self, topic: str, limit: int = 12) -> list[CategorySuggestion]:
        """Suggest categories from the topic's own documents, each with its words, count and examples."""
        from longline.learning.suggest.categories import suggest_categories

        return suggest_categories(self.open_topic(topic), limit)

    def add_categories(self, topic: str, categories: Mapping[str, Sequence[str]]) -> None:
        """Add categories, each with its words, to a topic's file. One that is there gains the words."""
        from longline.settings.editing import TopicFile

        old = self.home.topic(topic).categories
        new = {name: [*dict.fromkeys([*old.get(name, ()), *words])] for name, words in categories.items()}
        TopicFile(self.home, topic).change({"categories": new})

    def reject(
        self,
        topic: str,
        seeds: Sequence[str] = (),
        keywords: Sequence[str] = (),
        categories: Sequence[str] = (),
    ) -> None:
        """Never suggest these seeds, keywords and categories again."""
        from longline.learning.suggest import rejection_of_category

        given = files.validate(TopicSettings, {"seeds": seeds, "keywords": keywords}, files.FROM_OPTIONS)
        with self.runtime.topic(topic).store.write() as tx:
            tx.rejections.add(given.seeds + [keyword.text for keyword in given.weighted_keywords])
            tx.rejections.add(list(map(rejection_of_category, categories)))

    def start_query_log(self) -> QueryLogger:
        """Start the logger of a server's searches and clicks. Close it when the server stops."""
        from longline.search.query_log import QueryLogger

        return QueryLogger(self.home.settings().server.log_days, self.runtime.topic, self.topics)

    def start_dispatcher(self, topic: str | None = None) -> Dispatcher:
        """Start sending the digests and retries of one topic, or of all. Close it when that is to end."""
        from longline.subscriptions.dispatcher import Dispatcher

        return Dispatcher(self.runtime, topic)


def _names(topics: str | Sequence[str]) -> list[str]:
    return list(dict.fromkeys(topics.split(",") if isinstance(topics, str) else topics))


def _as_texts(paths: Paths) -> list[str]:
    return [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def _control(progress: OnProgress | None, stop: threading.Event | None) -> Control:
    return Control(progress or (lambda _: None), stop or threading.Event())
