"""A watch that has nothing to do, as a few facts. A server keeps them in place of a process."""

import time
from typing import Any, NamedTuple

from longline import messages
from longline.embedding.installed import EmbeddingModel
from longline.messages import Message
from longline.runtime import Topic
from longline.settings.topic import TopicSettings
from longline.urls import fingerprint

Rests = dict[str, tuple[Message, float]]  # why a watch has given each up, and until when


def basis_of(settings: TopicSettings, model: EmbeddingModel | None) -> int:
    """Hash that whose change calls for a run at once."""
    return fingerprint(
        settings.model_dump(mode="json"), model.basis if model and settings.meaning.enabled else None
    )


def still_resting(hosts: Rests) -> Rests:
    return {host: (why, until) for host, (why, until) in hosts.items() if until > time.time()}


class Sleep(NamedTuple):
    """What tells when a watch is to go on, and what it must remember then."""

    basis: int
    since: float
    pause: float  # seconds between looks at what is due
    refused: int  # pages that are due, but that the settings keep from being fetched
    resting: Rests

    @classmethod
    def of(cls, topic: Topic, pause: float, queued_until: float, resting: Rests) -> "Sleep":
        """Return the sleep of a watch that has just queued the pages that are due until some time."""
        with topic.store.read() as tx:
            refused = len(tx.pages.due(queued_until))
        return cls(basis_of(topic.settings, topic.embedding_model), time.time(), pause, refused, resting)

    def has_work(self, topic: Topic) -> bool:
        """Return whether a page waits, or will be due before the next look."""
        with topic.store.read() as tx:
            return (
                bool(tx.queues.best_hosts(1, apart_from=still_resting(self.resting)))
                or len(tx.pages.due(time.time() + self.pause)) != self.refused
                or tx.clock.was_ahead(time.time())
            )

    def to_json(self) -> Any:
        return messages.pack([*self[:-1], {host: list(each) for host, each in self.resting.items()}])

    @classmethod
    def from_json(cls, stored: Any) -> "Sleep":
        *others, resting = messages.unpack(stored)
        return cls._make((*others, {host: tuple(each) for host, each in resting.items()}))
