"""What a worker makes of a response: digested, judged and packed, ready to commit."""

from dataclasses import dataclass

from longline.digest import digest
from longline.errors import UnsupportedFormatError
from longline.focus.judge import Judge
from longline.model import Decision, Lead, Outcome, Response, Verdict
from longline.settings.topic import TopicSettings
from longline.store import warc
from longline.store.packing import PackedDocument, PackedLinks, pack_document, pack_links
from longline.urls import hash63, page_id


@dataclass(frozen=True, slots=True)
class Read:
    fingerprint: int
    document: PackedDocument
    verdict: Verdict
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

    def build(self) -> "Reader":
        return Reader(self)


class Reader:
    def __init__(self, spec: ReaderSpec) -> None:
        self._topic_id = spec.topic_id
        self._store_off_topic = spec.settings.focus.store_off_topic
        self._judge = Judge(spec.settings)

    def read_fetched(self, response: Response, known_fingerprint: int | None) -> Reading:
        return self._read(response, known_fingerprint, is_new=True)

    def read_stored(self, original: bytes) -> Reading:
        return self._read(warc.from_record(original), None, is_new=False)

    def _read(self, response: Response, known_fingerprint: int | None, is_new: bool) -> Reading:
        try:
            page = digest(response)
        except UnsupportedFormatError as error:
            return Unread(
                Decision(Outcome.UNSUPPORTED, str(error)), warc.to_record(response) if is_new else None
            )
        if page.forwards_to:
            return Forwarded(page.forwards_to)

        verdict = self._judge.verdict(response.url, page.analysis, page.document.noindex)
        leads = [
            Lead(
                page_id(self._topic_id, link.url),
                link.url,
                "" if link.in_menu else link.anchor,
                self._judge.promise(link, verdict.relevance),
                self._judge.scope.refusal(link.url),
            )
            for link in page.links
        ]
        document = pack_document(page.document, page.analysis, page.top_words, page.group)
        links = pack_links([lead.id for lead in leads], [lead.anchor for lead in leads])
        fingerprint = hash63(document.document + links.targets)
        if fingerprint == known_fingerprint:
            return Unchanged()
        is_dropped = verdict.decision.outcome is Outcome.OFF_TOPIC and not self._store_off_topic
        original = warc.to_record(response) if is_new and not is_dropped else None
        return Read(fingerprint, document, verdict, links, leads, original)
