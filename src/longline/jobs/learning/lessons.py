"""The published lessons, and the fingerprints that tell whether they are up to date."""

from longline.focus.judge import Lessons
from longline.focus.profile import Profile, Vocabulary
from longline.runtime import Topic
from longline.settings.topic import TopicSettings
from longline.store.topic import Transaction
from longline.urls import fingerprint

_PROFILE = "profile"
_VERSION = "profile-version"
_SETTLED = "settled"


def verdict_basis(settings: TopicSettings) -> int:
    return fingerprint(settings.keywords, settings.focus.model_dump(), settings.crawl.exclude, settings.seeds)


def load_lessons(tx: Transaction, known: Lessons | None = None) -> Lessons:
    """`known` spares reading the profile again, and is itself returned if nothing has changed."""
    version = tx.notes.get(_VERSION) or 0
    if known and known.version == version:
        profile = known.profile
    else:
        profile = {language: Vocabulary(*model) for language, model in (tx.notes.get(_PROFILE) or {}).items()}
    marks = {mark.id: mark.on_topic for mark in tx.marks.all()}
    lessons = Lessons(version, profile, marks, frozenset(tx.barren.entries()))
    return known if known == lessons and known is not None else lessons


def publish(tx: Transaction, settings: TopicSettings, profile: Profile) -> int:
    """The version is a hash, so that learning the same again makes no page stale."""
    version = fingerprint(verdict_basis(settings), profile)
    tx.notes.set(_PROFILE, profile)
    tx.notes.set(_VERSION, version)
    return version


def teaching_state(tx: Transaction, settings: TopicSettings) -> int:
    """Of everything that the owner can change."""
    return fingerprint(verdict_basis(settings), tx.marks.all())


def note_settled(tx: Transaction, state: int) -> None:
    tx.notes.set(_SETTLED, state)


def is_settled(topic: Topic) -> bool:
    """Whether the verdicts follow the present settings and marks."""
    with topic.store.read() as tx:
        return bool(tx.notes.get(_SETTLED) == teaching_state(tx, topic.settings))
