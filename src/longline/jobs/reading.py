"""What a worker makes of a response: digested, judged and packed, ready to commit."""

from dataclasses import dataclass

from longline.digest import Digest, digest
from longline.errors import UnsupportedFormatError
from longline.focus.judge import Judge, Lessons, evidence_basis
from longline.focus.link_words import LinkWords, link_text
from longline.focus.promise import first_promise, on_topic_share
from longline.model import Decision, Lead, Outcome, Response, Verdict
from longline.settings.topic import TopicSettings
from longline.store import warc
from longline.store.packing import (
    PackedDocument,
    PackedEvidence,
    PackedLinks,
    pack_document,
    pack_evidence,
    pack_links,
)
from longline.urls import hash63, page_id


@dataclass(frozen=True, slots=True)
class Read:
    fingerprint: int
    document: PackedDocument
    evidence: PackedEvidence
    verdict: Verdict
    on_topic: bool  # even if it is not kept, as a list that asks not to be indexed
    links: PackedLinks
    leads: list[Lead]
    original: bytes | None


@dataclass(frozen=True, slots=True)
class Unchanged:
    """It reads as it did the last time."""


@dataclass(frozen=True, slots=True)
class Forwarded:
    """It only sends the browser on."""

    target: str


@dataclass(frozen=True, slots=True)
class Unread:
    decision: Decision
    original: bytes | None


Reading = Read | Unchanged | Forwarded | Unread


@dataclass(frozen=True, slots=True)
class ReaderSpec:
    topic_id: int
    settings: TopicSettings
    lessons: Lessons

    def build(self) -> "Reader":
        return Reader(self)


class Reader:
    def __init__(self, spec: ReaderSpec) -> None:
        self._topic_id = spec.topic_id
        self._settings = spec.settings
        self._judge = Judge(spec.settings, spec.lessons)
        self._link_words = LinkWords(self._judge)
        self._basis = evidence_basis(spec.settings)

    def read_fetched(self, response: Response, known_fingerprint: int | None) -> Reading:
        return self._read(response, known_fingerprint, is_new=True)

    def read_stored(self, original: bytes) -> Reading:
        return self._read(warc.from_record(original), None, is_new=False)

    def _read(self, response: Response, known_fingerprint: int | None, is_new: bool) -> Reading:
        try:
            page = digest(response, self._settings)
        except UnsupportedFormatError as error:
            return Unread(
                Decision(Outcome.UNSUPPORTED, str(error)), warc.to_record(response) if is_new else None
            )
        if page.forwards_to:
            return Forwarded(page.forwards_to)

        targets = [page_id(self._topic_id, link.url) for link in page.links]
        document = pack_document(page.document, page.analysis, page.top_words, page.sketch)
        fingerprint = hash63(document.document + str(targets).encode())
        if fingerprint == known_fingerprint:
            return Unchanged()

        judge, threshold = self._judge, self._judge.focus.threshold
        evidence = judge.examine(page.document, page.analysis)
        verdict = judge.verdict(page_id(self._topic_id, response.url), response.url, evidence)
        leads, links = self._follow(page, targets, on_topic_share(verdict.relevance, threshold))
        is_dropped = verdict.decision.outcome is Outcome.OFF_TOPIC and not judge.focus.store_off_topic
        return Read(
            fingerprint,
            document,
            pack_evidence(evidence, evidence.keywords, evidence.brevity, self._basis, judge.lessons.version),
            verdict,
            verdict.kept or verdict.relevance >= threshold,
            links,
            leads,
            original=warc.to_record(response) if is_new and not is_dropped else None,
        )

    def _follow(self, page: Digest, targets: list[int], source: float) -> tuple[list[Lead], PackedLinks]:
        texts = list(map(link_text, page.links))
        words = list(map(self._link_words.log_odds, texts))
        leads = [
            Lead(
                target,
                link.url,
                text.anchor,
                first_promise(odds, source),
                self._judge.scope.refusal(link.url),
                text.day,
            )
            for link, target, text, odds in zip(page.links, targets, texts, words, strict=True)
        ]
        return leads, pack_links(targets, words, texts)
