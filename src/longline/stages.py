"""The stages of data that Longline derives from originals, what each depends on, and how it is rebuilt.

A stage notes a hash of its inputs when it is built. Before a topic is read, `maintenance/reconciler.py` rebuilds
those whose inputs have changed since, in order. To derive something new, add an entry to `STAGES`.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from longline.embedding.installed import installed_model
from longline.errors import ModelError
from longline.settings.home import Home
from longline.settings.topic import TopicSettings
from longline.store.note_names import INDEXED_IN, STANDINGS
from longline.urls import fingerprint

if TYPE_CHECKING:  # worker processes use this, and do without a database
    from longline.runtime import Topic
    from longline.store.topic import Transaction


@dataclass(frozen=True, slots=True)
class Stage:
    """One kind of derived data."""

    name: str
    version: int  # raise it when the same inputs give other data, and every home rebuilds the stage
    settings: tuple[str, ...]  # dotted keys; past a list, a key stands for that of each entry
    # "module:function", which takes the topic and a Control. It is named, not imported, because the functions
    # load parsers and numpy, which a search does without.
    rebuild: str
    follows: Stage | None = None  # the stage that it is made from
    other_inputs: Callable[[Topic, Transaction], object] = lambda *_: None
    own_note: Callable[[Topic], int | None] | None = None  # for data that lies outside the store

    def settings_hash(self, settings: TopicSettings) -> int:
        """Hash the settings that this stage depends on, and those of the stages before it."""
        table = settings.model_dump(mode="json", include={key.partition(".")[0] for key in self.settings})
        values = [_value_at(table, key.split(".")) for key in self.settings]
        return fingerprint(self.version, values, self.follows and self.follows.settings_hash(settings))

    def inputs_hash(self, topic: Topic, tx: Transaction) -> int:
        """Hash everything whose change outdates this stage."""
        return fingerprint(self.settings_hash(topic.settings), self.other_inputs(topic, tx))

    def is_current(self, topic: Topic, tx: Transaction) -> bool:
        """Whether the stage was built from the inputs as they are now."""
        built_from = self.own_note(topic) if self.own_note else tx.notes.get(self._note)
        return bool(built_from == self.inputs_hash(topic, tx))

    def note_built(self, tx: Transaction, inputs_hash: int) -> None:
        """Record a finished build. Take the hash before the build starts, so that a change during it is not missed."""
        tx.notes.set(self._note, inputs_hash)

    @property
    def _note(self) -> str:
        return f"built {self.name}"


def _value_at(value: Any, path: list[str]) -> object:
    if not path:
        return value
    return (
        [_value_at(each, path) for each in value]
        if isinstance(value, list)
        else _value_at(value[path[0]], path[1:])
    )


def _day_if_standings_lapsed(topic: Topic, tx: Transaction) -> str | None:
    today, (_, lapses_on) = topic.today().isoformat(), tx.notes.get(STANDINGS) or (None, None)
    return today if lapses_on and lapses_on <= today else None


def _basis_of_model(topic: Topic) -> int | None:
    """Return the basis of the model that is on, even if this process cannot run it, so that processes agree."""
    with suppress(ModelError):
        if topic.settings.meaning.enabled and (model := installed_model(Home(topic.home).models)):
            return model.basis
    return None


def _marks_and_model(topic: Topic, tx: Transaction) -> object:
    return [tx.marks.all(), _basis_of_model(topic)]


def _what_entries_depend_on(topic: Topic, tx: Transaction) -> object:
    return [
        str(topic.zone),
        topic.index.kind,
        tx.notes.get(INDEXED_IN),
        sorted(tx.own_fields.kinds().items()),
    ]


def _new_value_if_vector_index_is_lost(topic: Topic, tx: Transaction) -> str | None:
    model = topic.embedding_model
    return (
        uuid4().hex if model and tx.vectors.serial() and not topic.vector_index.reached(model.basis) else None
    )


DOCUMENT = Stage(
    "document",
    version=4,
    # Logins decide which links act.
    settings=("rules", "dictionary", "plugins", "logins.url", "logins.sites"),
    rebuild="longline.maintenance.reindex:rebuild_documents",
)
# It follows no stage, since no setting changes what a mail holds.
ATTACHMENTS = Stage(
    "attachments", version=1, settings=(), rebuild="longline.ingest.stored_mail:unpack_stored_mail"
)
EVIDENCE = Stage(
    "evidence",
    version=3,
    settings=("keywords", "synonyms", "focus.weights"),
    rebuild="longline.learning.verdicts:rebuild_evidence",
    follows=DOCUMENT,
)
VERDICT = Stage(
    "verdict",
    version=1,
    settings=(
        "focus",
        "seeds",
        "lists.page",
        "lists.url",
        "crawl.scope",
        "crawl.include",
        "crawl.exclude",
        "databases.name",
    ),
    rebuild="longline.learning.learner:rebuild_verdicts",
    follows=EVIDENCE,
    other_inputs=_marks_and_model,
)
# The indexer keeps up with changed rules. This is for the day on which one takes effect or expires.
VALIDITY = Stage(
    "validity",
    version=1,
    settings=(),
    rebuild="longline.indexing.indexer:rebuild_index",
    other_inputs=_day_if_standings_lapsed,
)
# Changed documents and verdicts reach the index through the change log, so it follows no stage.
INDEX = Stage(
    "index",
    version=3,
    settings=("categories", "rules.fields", "dictionary"),  # packed records are analysed only here
    rebuild="longline.indexing.indexer:rebuild_index",
    other_inputs=_what_entries_depend_on,
    own_note=lambda topic: snapshot.schema.basis if (snapshot := topic.index.snapshot()) else None,
)
# Vectors take too long for a search to wait, so runs make them, and each page notes what its own are made from.
VECTOR_INDEX = Stage(
    "vector index",
    version=1,
    settings=(),
    rebuild="longline.indexing.vector_indexer:update_vector_index",
    other_inputs=_new_value_if_vector_index_is_lost,
)

STAGES = (DOCUMENT, ATTACHMENTS, EVIDENCE, VERDICT, VALIDITY, INDEX, VECTOR_INDEX)
