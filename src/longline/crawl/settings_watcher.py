"""Reloading a topic's settings file while the topic is crawled."""

from collections.abc import Callable

from longline.errors import SettingsError, UnknownTopicError
from longline.messages import Message
from longline.pipeline.direct_fetch import check_access
from longline.runtime import Topic


class SettingsWatcher:
    """The settings that a crawl runs under, and the latest valid ones in the topic's file."""

    def __init__(self, load: Callable[[], Topic]) -> None:
        self.topic = self._latest = load()  # as it is being crawled
        self.problem: Message | None = None  # with the file as it is now
        self._load = load

    def has_changed(self) -> bool:
        """Reload the file, and return whether its settings, or the embedding model, differ from those in use.

        A mistake in the file is kept in `problem`, and the last valid settings still count.
        """
        try:
            if (loaded := self._load()).settings != self._latest.settings:
                check_access(loaded)
            self._latest, self.problem = loaded, None
        except (SettingsError, UnknownTopicError) as error:
            self.problem = Message.of(error)
        latest, used = self._latest, self.topic
        return (latest.settings, latest.embedding_model) != (used.settings, used.embedding_model)

    def adopt_latest(self) -> Topic:
        """Switch to the latest valid settings, and return the topic with them."""
        self.topic = self._latest
        return self.topic
