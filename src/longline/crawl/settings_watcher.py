"""Reloading a topic's settings file while the topic is crawled."""

from collections.abc import Callable

from longline.errors import SettingsError, UnknownTopicError
from longline.messages import Message, about
from longline.pipeline.direct_fetch import check_access
from longline.runtime import Runtime, Topic


def topic_to_crawl(runtime: Runtime, name: str, **limits: object) -> Topic:
    """Open a topic with some `[crawl]` settings replaced. Raise SettingsError if it has no seeds."""
    topic = runtime.topic(name)
    if not topic.settings.start_urls:
        problem = Message(
            "topic-needs-seeds", 'the topic has no seeds; add seeds = ["https://…"] or pass --seed'
        )
        raise SettingsError(about(runtime.home.topic_path(name), problem))
    return topic.with_crawl(**limits)


class SettingsWatcher:
    """The settings that a crawl runs under, and the latest valid ones in the topic's file."""

    def __init__(self, load: Callable[[], Topic], last_valid: Topic | None = None) -> None:
        """Start from the file, or from the `last_valid` settings of one that has a mistake."""
        self.topic = self._latest = last_valid or load()  # as it is being crawled
        self.problem: Message | None = None  # with the file as it is now
        self._load = load
        self._has_changed = False
        if last_valid:
            self.has_changed()

    def has_changed(self) -> bool:
        """Reload the file, and return whether its settings, or the embedding model, have changed since they were adopted.

        A change that was undone counts too, since a crawl may have stopped for it.
        A mistake in the file is kept in `problem`, and the last valid settings still count.
        """
        try:
            if (loaded := self._load()).settings != self._latest.settings:
                check_access(loaded)
            self._latest, self.problem = loaded, None
        except (SettingsError, UnknownTopicError) as error:
            self.problem = Message.of(error)
        latest, used = self._latest, self.topic
        self._has_changed |= (latest.settings, latest.embedding_model) != (
            used.settings,
            used.embedding_model,
        )
        return self._has_changed

    def adopt_latest(self) -> Topic:
        """Switch to the latest valid settings, and return the topic with them."""
        self.topic, self._has_changed = self._latest, False
        return self.topic
