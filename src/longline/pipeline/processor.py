"""Processing a response in a worker: it is extracted, analysed, judged and packed, ready to commit."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import add
from typing import Any, NamedTuple

from longline.digest import digest_document, extract
from longline.errors import PluginError, UnreadableError, UnsupportedFormatError
from longline.extract import ocr, row_format
from longline.extract.metadata import forbids_indexing
from longline.extract.names import names_a_file
from longline.extract.soft_errors import SoftErrorTraits, traits_of
from longline.fetch.results import Unchanged
from longline.fetch.validators import validators_of
from longline.focus.judge import Judge, TopicModel
from longline.focus.link_score import first_link_score, on_topic_share
from longline.focus.link_words import link_text
from longline.focus.subject import TopicSubject
from longline.messages import Message
from longline.model import (
    Decision,
    FileSource,
    Item,
    Outcome,
    Page,
    PageHashes,
    PageKind,
    Part,
    Response,
    ScoredLink,
    ScriptNeed,
    Verdict,
)
from longline.pipeline.facts import with_facts
from longline.pipeline.hashes import hashes_of
from longline.pipeline.items import SourceItem
from longline.pipeline.record_judge import RecordJudge
from longline.pipeline.record_packer import RecordPacker
from longline.plugins.manager import plugins_of
from longline.settings.topic import TopicSettings
from longline.stages import EVIDENCE
from longline.store import warc
from longline.store.packing import (
    PackedDocument,
    PackedEvidence,
    PackedLinks,
    pack_document,
    pack_links,
)
from longline.urls import page_id

MIN_DEADLINE = 60.0  # seconds for the smallest page
BYTES_PER_SECOND = 500_000  # the least that any parser manages
OCR_BYTES_PER_SECOND = 5_000  # the same for a scan

IS_PART = Decision(
    Outcome.PART, Message("page-is-part", "it is a frame or a numbered part of the page that links to it")
)


def processing_deadline(size: int, may_be_scan: bool = True) -> float:
    """Return the seconds allowed for processing `size` bytes, which are more if they may need OCR."""
    return MIN_DEADLINE + size / (
        OCR_BYTES_PER_SECOND if may_be_scan and ocr.is_available() else BYTES_PER_SECOND
    )


def processing_failed(cause: Exception) -> Message:
    """Return the reason for a page whose worker crashed, raised or ran past its deadline."""
    return Message("item-processing-failed", "reading it failed: {cause}", cause=cause)


class Provenance(NamedTuple):
    """What is known of a page apart from its bytes: how it was reached, and what is stored of it."""

    link_text: str = ""
    is_added: bool = False  # by the owner
    follow: bool = True  # whether its links go to the frontier
    fingerprint: int | None = None  # from when it was last processed
    is_seed: bool = False  # the page is a seed, or the target of a seed's redirect
    is_stored: bool = False
    source: FileSource | None = None  # if it is a crawled file, or is attached to a mail
    # If the parts that it lacks can be fetched: the URLs of those that are not worth it.
    skipped_parts: frozenset[str] | None = None
    may_explore: bool = False  # what its scripts hold back can still be brought out


class ScoredLinks(list[ScoredLink]):
    """A list of links that is made and pickled from plain tuples, which is several times as fast as named ones."""

    def __init__(self, plain: Iterable[tuple[Any, ...]]) -> None:
        super().__init__(map(partial(tuple.__new__, ScoredLink), plain))

    def __reduce__(self) -> tuple[Any, ...]:
        return ScoredLinks, (list(map(tuple, self)),)


@dataclass(frozen=True, slots=True)
class ProcessedPage:
    """All that is to be stored of a page, packed by a worker so that the commit has little to do."""

    hashes: PageHashes
    kind: PageKind
    document: PackedDocument
    evidence: PackedEvidence
    verdict: Verdict
    on_topic: bool  # even if it is not kept, as a list that asks not to be indexed
    links: PackedLinks
    scored_links: list[ScoredLink]
    files: list[int]  # the ids of the files that its text links to
    parts: list[int]
    validators: str
    items: dict[int, Item]  # by page id, if it is a page of a list
    is_unfinished: bool  # only a new fetch can bring its parts, or what its scripts hold back
    unread: list[Message]  # parts of its file that could not be read
    soft_error: SoftErrorTraits | None  # for a fetched page that may be an error page
    original: bytes | None


@dataclass(frozen=True, slots=True)
class ClientRedirect:
    """The result for a page that only sends the browser on to another URL."""

    target: str


@dataclass(frozen=True, slots=True)
class UnreadablePage:
    """The result for bytes that give no document of their own, with the reason."""

    decision: Decision
    original: bytes | None
    validators: str | None = None


@dataclass(frozen=True, slots=True)
class Unfinished:
    """The result for a page that is to be processed again, once it has what it lacks."""

    parts: list[Part]
    need: ScriptNeed | None


ProcessingResult = ProcessedPage | Unchanged | ClientRedirect | UnreadablePage | Unfinished


@dataclass(frozen=True, slots=True)
class ProcessorSpec:
    """The picklable values from which each worker builds its `PageProcessor`."""

    topic_id: int
    settings: TopicSettings
    topic_model: TopicModel

    def build(self) -> "PageProcessor":
        return PageProcessor(self)


class PageProcessor:
    """Turns responses into results for one topic. It never touches the store."""

    def __init__(self, spec: ProcessorSpec) -> None:
        self._topic_id = spec.topic_id
        self._settings = spec.settings
        self._judge = Judge(spec.settings, spec.topic_model)
        self._subject = TopicSubject(self._judge)
        self._plugins = plugins_of(spec.settings)
        self._extraction_key = str((spec.settings.rules, spec.settings.plugins))
        self._evidence_settings_hash = EVIDENCE.settings_hash(spec.settings)

    @cached_property
    def packer(self) -> RecordPacker:
        """The processor of the topic's short records."""
        return RecordPacker(self._settings, RecordJudge(self._settings, self._judge.topic_model.marks))

    def process_fetched(self, response: Response, provenance: Provenance) -> ProcessingResult:
        """Process a crawled response, and attach its WARC record if that is to be stored."""
        result = self._process(response, provenance)
        if isinstance(result, ProcessedPage):
            if result.verdict.decision.outcome is Outcome.OFF_TOPIC and not self._judge.focus.store_off_topic:
                return result
        elif not isinstance(result, UnreadablePage):
            return result
        return replace(result, original=warc.to_record(response))

    def process_stored(self, original: bytes, provenance: Provenance) -> ProcessingResult:
        """Process a stored WARC record again."""
        return self._process(warc.from_record(original), provenance)

    @staticmethod
    def process_item(
        processors: "Sequence[PageProcessor]",
        item: SourceItem,
        is_added: bool,
        source: FileSource | None = None,
    ) -> list[ProcessingResult]:
        """Process a file, member or row for several topics, and return a result for each.

        Topics with the same rules and plugins share the work of extracting.
        """
        response, extracted = item.response(time.time()), {}  # type: ignore[var-annotated]
        source = FileSource(item.mail, None, is_mailed=True) if item.mail else source
        return [
            each._process(response, Provenance(is_added=is_added, follow=False, source=source), extracted)
            for each in processors
        ]

    def process_member(self, item: SourceItem, source: FileSource | None) -> list[ProcessingResult]:
        """Process a member of a crawled archive, which is judged like a crawled page."""
        return PageProcessor.process_item([self], item, False, source)

    def _process(
        self, response: Response, provenance: Provenance, extracted: dict[str, Page] | None = None
    ) -> ProcessingResult:
        extracted = {} if extracted is None else extracted
        try:
            found = extracted[self._extraction_key] = extracted.get(self._extraction_key) or extract(
                response, self._settings, provenance.link_text, provenance.source
            )
        except UnreadableError as error:
            outcome = Outcome.UNSUPPORTED if isinstance(error, UnsupportedFormatError) else Outcome.UNREADABLE
            return UnreadablePage(Decision(outcome, Message.of(error)), None)
        except PluginError as error:
            return UnreadablePage(Decision(Outcome.PLUGIN_FAILED, Message.of(error)), None)
        if found.forwards_to:
            return ClientRedirect(found.forwards_to)
        if unfinished := _what_is_lacking(found, provenance):
            return unfinished
        if found.document.cells and response.header("content-type") == row_format.CONTENT_TYPE:
            found = replace(found, document=row_format.with_cells_as_filtered(found.document, response.body))
        # The links in a file do not start a crawl.
        page = replace(
            found,
            document=replace(found.document, added=provenance.is_added),
            links=found.links * provenance.follow,
        )
        targets = [page_id(self._topic_id, link.url) for link in page.links]
        hashes = hashes_of(page, response.url, targets)
        if hashes.fingerprint == provenance.fingerprint:
            return Unchanged(_validators(response, page))

        digest = digest_document(page.document, response.url, self._settings)
        judge, threshold = self._judge, self._judge.focus.threshold
        evidence = judge.examine(digest.document, digest.analysis)
        verdict = judge.verdict(
            page_id(self._topic_id, response.url), response.url, evidence, is_seed=provenance.is_seed
        )
        scored_links, links = self._score_links(page, targets, on_topic_share(verdict.relevance, threshold))
        packed = pack_document(
            digest.document, digest.analysis, digest.top_words, digest.sketch, digest.passages
        )
        return ProcessedPage(
            hashes,
            page.kind,
            with_facts(packed, page, response),
            PackedEvidence(
                evidence.packed(),
                evidence.keywords,
                evidence.brevity,
                self._evidence_settings_hash,
                judge.topic_model.version,
            ),
            verdict,
            verdict.kept or verdict.relevance >= threshold,
            links,
            scored_links,
            [link.id for link in scored_links if _is_attached_file(link)],
            [link.id for link in scored_links if link.refusal is IS_PART],
            _validators(response, page),
            {page_id(self._topic_id, item.url): item for item in page.items if provenance.follow},
            bool(page.wanted_parts or page.script_need),
            page.document.unread,
            traits_of(page, response.url, provenance.is_stored) if provenance.follow else None,
            original=None,
        )

    def _score_links(
        self, page: Page, targets: list[int], source_share: float
    ) -> tuple[list[ScoredLink], PackedLinks]:
        """Score a page's links, and return them both as the frontier takes them and packed for the store."""
        links, document = page.links, page.document
        refusals = [
            IS_PART if link.is_part else refusal
            for link, refusal in zip(links, self._judge.scope.refusals(links), strict=True)
        ]
        followed, bonuses = [at for at, refusal in enumerate(refusals) if not refusal], [0.0] * len(links)
        scores, failures = self._plugins.bonuses([links[at] for at in followed], document)
        for place, at in enumerate(followed):
            bonuses[at], refusals[at] = scores[place], failures.get(place)
        texts = list(map(link_text, links, bonuses))
        self._subject.expect(texts)
        # A refused link is scored too, since other settings may let it in.
        scores, failures = self._plugins.subject_scores(links, document, self._subject)
        for at, failure in failures.items():
            refusals[at] = failure
        log_odds = list(map(add, bonuses, scores))
        chances = {odds: first_link_score(odds, source_share) for odds in set(log_odds)}
        is_notice, is_sitemap = (
            page.kind is PageKind.PAGE and not document.noindex,
            page.kind is PageKind.SITEMAP,
        )
        scored_links = ScoredLinks(
            (
                target,
                link.url,
                text.anchor or (link.anchor if link.turns_page else ""),
                chances[odds],
                refusal,
                text.day,
                link.kind,
                link.changed_at,
                link.turns_page or is_sitemap,
                link.is_part or (is_notice and link.in_body and (not refusal or names_a_file(link.url))),
            )
            for link, target, text, odds, refusal in zip(
                links, targets, texts, log_odds, refusals, strict=True
            )
        )
        return scored_links, pack_links(targets, log_odds, texts)


def _is_attached_file(link: ScoredLink) -> bool:
    return link.is_attached and not link.refusal and (names_a_file(link.url) or names_a_file(link.anchor))


def _what_is_lacking(page: Page, provenance: Provenance) -> Unfinished | None:
    skipped = provenance.skipped_parts
    parts = [] if skipped is None else [each for each in page.wanted_parts if each.request.url not in skipped]
    need = page.script_need if provenance.may_explore else None
    return Unfinished(parts, need) if parts or need else None


def _validators(response: Response, page: Page) -> str:
    """Return the validators to store.

    There are none where a 304 would not tell the whole: while a header forbids indexing, since that may end, and
    for a page that has parts or needs its scripts.
    """
    return "" if forbids_indexing(response) or response.parts or page.script_need else validators_of(response)
