"""The settings of all of a home's topics, kept at little cost for a server that looks at them every second."""

import os
from contextlib import suppress
from typing import NamedTuple

from longline.errors import LonglineError
from longline.settings.home import Home
from longline.settings.topic import TopicSettings


class KnownTopic(NamedTuple):
    """A topic's last valid settings."""

    settings: TopicSettings
    edited_at: float
    is_valid: bool  # the file is still there, and has no mistake now


class TopicFiles:
    """The topics that have had valid settings since the server started."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._stamps: dict[str, tuple[int, ...]] = {}
        self.topics: dict[str, KnownTopic] = {}

    def refresh(self) -> None:
        stamps: dict[str, tuple[int, ...]] = {}
        with suppress(FileNotFoundError), os.scandir(self._home.path / "topics") as entries:
            for entry in entries:
                with suppress(FileNotFoundError):
                    status = entry.stat()
                    stamps[entry.name] = status.st_mtime_ns, status.st_size, status.st_ino
        if stamps == self._stamps:
            return
        topics = {name: each._replace(is_valid=False) for name, each in self.topics.items()}
        for name in self._home.topic_names():
            with suppress(LonglineError, FileNotFoundError):  # the console shows a broken file
                topics[name] = KnownTopic(
                    self._home.topic(name), self._home.topic_path(name).stat().st_mtime, True
                )
        self._stamps, self.topics = stamps, topics
