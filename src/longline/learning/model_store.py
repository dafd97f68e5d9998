"""Publishing the topic model in the store, and loading it from there."""

from collections.abc import Mapping

from longline.focus.company import Company
from longline.focus.judge import Judge, TopicModel
from longline.focus.profile import Profile, WordModel
from longline.runtime import Topic
from longline.settings.topic import TopicSettings
from longline.stages import VERDICT
from longline.store.topic import Transaction
from longline.urls import fingerprint

_PROFILE = "profile"
_VERSION = "model-version"
_COMPANIES = "companies"
_COMPANIES_VERSION = "companies-version"


def load_topic_model(tx: Transaction, known: TopicModel | None = None) -> TopicModel:
    """Return the published topic model.

    Passing the `known` model spares loading its large parts again, and it is itself returned if nothing changed.
    """
    version, companies_version = tx.notes.get(_VERSION) or 0, tx.notes.get(_COMPANIES_VERSION)
    if known and known.version == version:
        profile = known.profile
    else:
        stored = tx.notes.get(_PROFILE) if version else {}
        profile = {language: WordModel.from_json(*model) for language, model in stored.items()}
    if known and known.companies_version == companies_version:
        companies = known.companies
    else:
        companies = {page: Company(*each) for each, pages in tx.notes.get(_COMPANIES) or () for page in pages}
    marks = {mark.id: mark.on_topic for mark in tx.marks.all()}
    topic_model = TopicModel(
        version, profile, marks, frozenset(tx.barren.entries()), companies, companies_version
    )
    return known if known == topic_model and known is not None else topic_model


def published_judge(topic: Topic, known: TopicModel | None = None) -> Judge:
    """Return a judge with the published topic model."""
    with topic.store.read() as tx:
        return Judge(topic.settings, load_topic_model(tx, known))


def publish(tx: Transaction, settings: TopicSettings, profile: Profile, meaning_hash: int | None) -> int:
    """Store a profile and return its version: a hash, so that learning the same again makes no page stale."""
    stored = {language: model.to_json() for language, model in profile.items()}
    version = fingerprint(VERDICT.settings_hash(settings), stored, meaning_hash)
    tx.notes.set(_PROFILE, stored)
    tx.notes.set(_VERSION, version)
    return version


def publish_companies(tx: Transaction, companies: Mapping[int, Company]) -> None:
    """Store which pages are kept for their company."""
    pages: dict[Company, list[int]] = {}
    for page, company in companies.items():
        pages.setdefault(company, []).append(page)
    tx.notes.set(_COMPANIES, list(pages.items()))
    tx.notes.renew(_COMPANIES_VERSION)
