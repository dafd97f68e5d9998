"""Teaching a topic: testing a page, marking it, and reviewing near misses and the blacklist."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from longline.digest import analyse_document
from longline.errors import LonglineError, SourceError
from longline.focus.evidence import Evidence
from longline.focus.judge import Judge
from longline.focus.profile import WordModel
from longline.focus.terms import Texts, ids_of, weighted_parts
from longline.indexing import indexer
from longline.learning.gists import embed_examples, sense_of
from longline.learning.learner import learner_of, rebuild_verdicts
from longline.learning.marked_pages import forget_named_pages, store_named_page
from longline.learning.model_store import load_topic_model
from longline.learning.record_verdicts import rejudge_records
from longline.learning.verdicts import rejudge
from longline.messages import Message
from longline.model import Analysis, Document, Outcome, PageKind, is_web_page
from longline.pipeline.named_sources import final_page_id, named_url, open_source
from longline.runner.batches import ROWS, batches
from longline.runner.control import Control
from longline.runtime import Topic
from longline.store.packing import pack_text
from longline.store.teaching import Mark
from longline.store.topic import Transaction
from longline.text.tokens import spellings
from longline.urls import page_id

WORDS_SHOWN = 12


class WordShare(NamedTuple):
    """A word, and what it adds to a page's relevance."""

    word: str
    share: float  # of the relevance; it may be negative


@dataclass(frozen=True, slots=True)
class Assessment:
    """How a topic judges one page, and which words and links its relevance comes from."""

    url: str
    title: str
    outcome: Outcome
    reason: Message
    relevance: float
    threshold: float
    from_keywords: float
    from_learning: float
    from_meaning: float
    from_links: float
    from_company: float
    keywords: list[WordShare]
    learned_words: list[WordShare]


@dataclass(frozen=True, slots=True)
class NearMiss:
    """An off-topic page whose relevance came close to the threshold."""

    url: str
    title: str
    relevance: float


class Teacher:
    """The owner's means of correcting what one topic keeps."""

    def __init__(self, topic: Topic, learns_at_once: bool = True) -> None:
        """Open a topic for teaching. Without `learns_at_once`, unmarked pages change when it is next used."""
        self._topic = topic
        self._learns_at_once = learns_at_once

    def test(self, source: str) -> Assessment:
        """Return how the topic judges a URL or file, and by which words. Nothing is stored."""
        page, url, document, _ = open_source(self._topic, source)
        with self._topic.store.read() as tx:
            judge, page_relevance = (
                Judge(self._topic.settings, load_topic_model(tx)),
                tx.evidence.relevances([page]).get(page),
            )
        analysis = analyse_document(document, self._topic.settings)
        evidence = judge.examine(document, analysis)
        sense = sense_of(self._topic, page, document, evidence)
        boost = page_relevance.lent if page_relevance else 0.0
        verdict = judge.verdict_on_subject(page, url, evidence, boost, sense)
        added = verdict.relevance - verdict.own_relevance
        from_links = min(added, boost * evidence.brevity)
        model = judge.topic_model.profile.get(evidence.language)
        trust = model.trust if model else 0.0
        texts = Texts([weighted_parts(analysis, judge.focus.weights)])
        keywords = judge.keywords.shares(texts, texts.terms(), [evidence.language]).get(0, {})
        learned = _learned_shares(model, evidence, document, analysis) if model else {}
        return Assessment(
            url,
            document.title,
            *verdict.decision,
            verdict.relevance,
            judge.focus.threshold,
            from_keywords=(1 - trust) * evidence.keywords,
            from_learning=trust * model.score(evidence.terms) if model else 0.0,
            from_meaning=judge.own_relevance(evidence, sense) - judge.own_relevance(evidence),
            from_links=from_links,
            from_company=added - from_links,
            keywords=_strongest(keywords, 1 - trust),
            learned_words=_strongest(learned, trust),
        )

    def mark(self, sources: Sequence[str], on_topic: bool) -> list[str]:
        """Mark URLs, files or folders of files as on or off topic, and return their URLs.

        A marked page's verdict is the mark. A web page that is marked on topic is stored, if it was not, and
        so becomes searchable.
        """
        opened = [open_source(self._topic, each) for each in _expand_folders(sources)]
        with self._topic.store.write() as tx:
            for each in opened:
                tx.marks.set(Mark(each.id, each.url, on_topic, time.time()), pack_text(each.document))
        for each in opened:
            if on_topic and each.fetched and is_web_page(each.url):
                store_named_page(self._topic, each.fetched)
        self._apply([each.id for each in opened])
        return [each.url for each in opened]

    def unmark(self, sources: Sequence[str]) -> list[str]:
        """Remove the marks of URLs, files or folders, and return their URLs. Each must have a mark."""
        marked = {mark.id: mark.source for mark in self.marks()}
        pages = []
        for source in _expand_folders(sources):
            page = page_id(self._topic.store.id, named_url(source, must_exist=False))
            page = page if page in marked else final_page_id(self._topic, source)
            if page not in marked:
                raise SourceError(Message("mark-missing", "{source} has no mark", source=source))
            pages.append(page)
        with self._topic.store.write() as tx:
            tx.marks.remove(pages)
        forget_named_pages(self._topic, pages)
        self._apply(pages)
        return [marked[page] for page in pages]

    def _apply(self, pages: list[int]) -> None:
        """Judge these pages again at once, and relearn unless a running crawl will do so itself."""
        with self._topic.store.read() as tx:
            judge = Judge(self._topic.settings, load_topic_model(tx))
        rejudge(self._topic, judge, pages)
        rejudge_records(self._topic, pages)
        embed_examples(self._topic)
        with learner_of(self._topic) as learner:
            if learner and self._learns_at_once:
                rebuild_verdicts(self._topic, Control())
        indexer.drain(self._topic)

    def marks(self) -> list[Mark]:
        """Return all of the topic's marks."""
        with self._topic.store.read() as tx:
            return tx.marks.all()

    def keep_list(self, source: str, is_kept: bool = True) -> None:
        """Keep all items of the list at a URL, now and in future, or stop that. The topic learns nothing from it."""
        store = self._topic.store
        with store.write() as tx:
            page, kept = page_id(store.id, named_url(source, must_exist=False)), tx.list_members.kept()
            page = page if page in kept else tx.links.end_of_redirects(page)
            if is_kept:
                page, url = _page_of_list(tx, page, source)
                kept[page] = url
            elif kept.pop(page, None) is None:
                raise SourceError(Message("list-not-kept", "{source} is not kept whole", source=source))
            tx.list_members.set_kept(kept)
        with store.read() as tx:
            lists = map(tx.list_members.lists_of, batches(tx.evidence.newest(None), ROWS))
            members = [member for each in lists for member, own in each.items() if page in own]
        self._apply(members)

    def kept_lists(self) -> list[str]:
        """Return the URLs of the lists that are kept whole."""
        with self._topic.store.read() as tx:
            return list(tx.list_members.kept().values())

    def near_misses(self, limit: int = 20) -> list[NearMiss]:
        """Return the off-topic pages that came closest to the threshold."""
        with self._topic.store.read() as tx:
            near = {
                page: score
                for page, score in tx.documents.by_relevance(False, max(0, limit)).items()
                if score
            }
            stored = tx.documents.read(near)
        return [
            NearMiss(stored[page].url, stored[page].document.title, score) for page, score in near.items()
        ]

    def barren(self) -> dict[str, int]:
        """Return the hosts and URL patterns that are no longer visited, with the pages each gave in vain."""
        with self._topic.store.read() as tx:
            return tx.barren.entries()

    def clear_barren(self, entries: Sequence[str] = ()) -> list[str]:
        """Let the crawl visit these barren entries, or all of them, from now on. Return those cleared."""
        listed = self.barren()
        if unknown := [entry for entry in entries if entry not in listed]:
            raise LonglineError(
                Message(
                    "blacklist-entry-unknown",
                    "{entry} was not found barren; your own entries are in focus.blacklist",
                    entry=unknown[0],
                )
            )
        with self._topic.store.write() as tx:
            tx.barren.clear(cleared := list(entries or listed))
        return cleared


def _page_of_list(tx: Transaction, page: int, source: str) -> tuple[int, str]:
    """Return the id and URL by which a list is known, given any of its pages."""
    if row := tx.lists.get(tx.lists.list_of_pages([page]).get(page, 0)) or next(
        iter(tx.lists.on_pages([page])), None
    ):
        return row.page, row.url
    if (stored := tx.pages.get([page]).get(page)) and stored.kind in (PageKind.LIST, PageKind.FEED):
        return page, stored.url
    raise SourceError(Message("list-unknown", "no crawl has found a list at {source}", source=source))


def _learned_shares(
    model: WordModel, evidence: Evidence, document: Document, analysis: Analysis
) -> dict[str, float]:
    """Return what each of a document's words adds to its learned score, spelled as the document has it."""
    terms = list({term for part in analysis.values() for term in f"{part.tokens} {part.words}".split()})
    named = dict(zip(ids_of(terms).tolist(), terms, strict=True))
    spelled = spellings(f"{document.title} {document.description} {document.text}")
    ids, shares = evidence.terms["id"], model.shares(evidence.terms["id"], evidence.terms["weight"])
    found = zip(map(named.__getitem__, ids.tolist()), shares.tolist(), strict=True)
    return {spelled.get(term, term): share for term, share in found if share}


def _strongest(shares: dict[str, float], scale: float) -> list[WordShare]:
    strongest = sorted(shares, key=lambda word: -abs(shares[word]))[:WORDS_SHOWN]
    return sorted((WordShare(word, scale * shares[word]) for word in strongest), key=lambda each: -each.share)


def _expand_folders(sources: Sequence[str]) -> Iterable[str]:
    for source in [sources] if isinstance(sources, str) else sources:
        folder = Path(source).expanduser()
        if "://" not in source and folder.is_dir():
            yield from (str(path) for path in sorted(folder.rglob("[!.]*")) if path.is_file())
        else:
            yield source
