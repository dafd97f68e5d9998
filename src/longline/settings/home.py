"""The home: the folder that holds the settings and the data."""

import os
import re
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from platformdirs import user_data_path
from pydantic import AfterValidator, Field

from longline.errors import InvalidSettingsError, SettingsError, UnknownTopicError
from longline.messages import Message
from longline.settings import files
from longline.settings.backends import BackendSettings
from longline.settings.origins import Origins
from longline.settings.section import Section, did_you_mean, plain_key
from longline.settings.site import SiteSettings
from longline.settings.subscriptions import ChannelSettings
from longline.settings.topic import Keyword, TopicSettings
from longline.settings.values import Listed, UniquelyNamed, WebAddress
from longline.system.file_names import is_reserved
from longline.system.privacy import make_private_folder
from longline.urls import parse_typed

_TOPIC_NAME = re.compile(r"\w[\w.-]{0,63}")
NEW_FILE = """\
# A Longline topic. Every key is optional; docs/settings.md lists them.
# It is private to you. To let others search it, take the # off the next line.
# public = true
"""


class ServerSettings(Section):
    """The [server] table: where `serve` listens, whom it answers, and its limits."""

    host: str = "127.0.0.1"
    port: int = Field(8080, ge=0, le=65535)
    log_days: float = Field(30, ge=0, le=3650)
    public_url: WebAddress | None = None
    allowed_hosts: Annotated[list[str], Listed] = []
    embed_origins: Origins = []
    max_upload_bytes: int = Field(2**31, ge=1)


def _check_template(template: str) -> str:
    if "{query}" not in template:
        raise ValueError(Message("setting-search-url-lacks-query", "put {{query}} where the search words go"))
    parse_typed(template)
    return template


class DiscoverySettings(Section):
    """The [discovery] table: the search engines that are asked for seeds."""

    searxng: WebAddress | None = None
    search_url: Annotated[str, AfterValidator(_check_template)] | None = None


class HomeSettings(Section):
    """The settings in longline.toml, which hold for every topic."""

    processes: int | None = Field(None, ge=1, le=256)
    timezone: ZoneInfo | None = None
    backends: BackendSettings = BackendSettings()
    server: ServerSettings = ServerSettings()
    site: SiteSettings = SiteSettings()
    discovery: DiscoverySettings = DiscoverySettings()
    channels: Annotated[list[ChannelSettings], UniquelyNamed] = []


class Home:
    """A home's paths and settings files. By default it is at $LONGLINE_HOME or the user's data folder."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        chosen = path or os.environ.get("LONGLINE_HOME") or user_data_path("longline", appauthor=False)
        self.path = Path(chosen).expanduser().absolute()
        self.data = self.path / "data"
        self.models = self.data / "model"
        self.settings_path = self.path / "longline.toml"
        self._loaded: dict[Path, tuple[tuple[int, ...], Any]] = {}

    def settings(self) -> HomeSettings:
        """Return the home's settings as its file has them now."""
        if self.settings_path.exists():
            return self._load(HomeSettings, self.settings_path)
        self._loaded[self.settings_path] = (), (defaults := HomeSettings())  # for last_valid_settings
        return defaults

    def last_valid_settings(self) -> HomeSettings:
        """Return the home's settings or, while its file has a mistake, those that were last read from it.

        A running server takes what the console can change from here, so that it needs no restart.
        """
        try:
            return self.settings()
        except SettingsError:
            if self.settings_path not in self._loaded:
                raise
            settings: HomeSettings = self._loaded[self.settings_path][1]
            return settings

    def _load(self, kind: type[files.S], path: Path) -> files.S:
        status = path.stat()
        stamp = (status.st_mtime_ns, status.st_size, status.st_ino)
        if path not in self._loaded or self._loaded[path][0] != stamp:
            self._loaded[path] = stamp, files.load(kind, path)
        settings: files.S = self._loaded[path][1]
        return settings

    def make_folder(self) -> None:
        # Outside a user's own folders, Windows lets every user change a new folder's files.
        if sys.platform == "win32":
            make_private_folder(self.path)

    def make_data_folder(self) -> Path:
        self.make_folder()
        make_private_folder(self.data)  # private topics are private from the machine's other users too
        return self.data

    def topic_names(self) -> list[str]:
        names = (path.stem for path in (self.path / "topics").glob("*.toml"))
        return sorted(name for name in names if _TOPIC_NAME.fullmatch(name) and not is_reserved(name))

    def has_topic(self, name: str) -> bool:
        """Tell whether a topic has a file, spelled just so. Windows and macOS would also find Ports for ports."""
        path = self.topic_path(name)
        files_there = os.listdir(path.parent) if path.is_file() else []  # noqa: PTH208 (it is on every request's way)
        return any(each.startswith(name) and each.lower() == path.name.lower() for each in files_there)

    def check_name_is_free(self, name: str) -> None:
        """Raise InvalidSettingsError if a topic has this name in any case, so that a home suits every system."""
        same = [each for each in self.topic_names() if each.lower() == name.lower()]
        if same or self.topic_path(name).exists():
            taken = Message("topic-name-taken", "a topic named {name} exists already", name=(*same, name)[0])
            raise InvalidSettingsError(taken, {"name": taken})

    def topic_path(self, name: str) -> Path:
        """Return where a topic's file is or would be. Raise UnknownTopicError for an invalid name."""
        if not _TOPIC_NAME.fullmatch(name):
            raise UnknownTopicError(
                Message(
                    "topic-name-invalid",
                    "{name!r} cannot name a topic: use up to 64 letters, digits, - and _",
                    name=name,
                )
            )
        if is_reserved(name):
            raise UnknownTopicError(
                Message(
                    "topic-name-reserved",
                    "{name!r} cannot name a topic: Windows allows no file of that name",
                    name=name,
                )
            )
        return self.path / "topics" / f"{name}.toml"

    def topic(self, name: str) -> TopicSettings:
        """Return a topic's settings as its file has them now."""
        if not self.has_topic(name):
            raise UnknownTopicError(
                Message(
                    "topic-not-in-home",
                    "no topic {name!r} in {home}: {advice}",
                    name=name,
                    home=self.path,
                    advice=self._advice(name),
                )
            )
        return self._load(TopicSettings, self.topic_path(name))

    def _advice(self, name: str) -> Message:
        if close := get_close_matches(name.lower(), self.topic_names(), n=1):
            return did_you_mean(close[0])
        return Message("topic-make-it", "make it with `longline crawl {name} --seed URL`", name=name)

    def extend_topic(
        self, name: str, seeds: Sequence[str], keywords: Sequence[str], depth: int | None = None
    ) -> None:
        """Add seeds and keywords to the topic's file, keeping its comments. A new file gets `depth` too."""
        import tomlkit

        path = self.topic_path(name)
        if is_new := not self.has_topic(name):
            self.check_name_is_free(name)
        given: dict[str, Any] = {"seeds": seeds, "keywords": keywords}
        added = files.validate(TopicSettings, given, files.FROM_OPTIONS)
        old = TopicSettings() if is_new else self.topic(name)
        # A keyword given again with another weight replaces its old entry.
        by_text = {Keyword.parse(keyword).text: keyword for keyword in old.keywords + added.keywords}
        wanted = {"seeds": list(dict.fromkeys(old.seeds + added.seeds)), "keywords": list(by_text.values())}

        before = "" if is_new else files.read_text(path)
        document = tomlkit.parse(NEW_FILE if is_new else before)
        for key, values in wanted.items():
            _set_list(document, key, getattr(old, key), values)
        if is_new and depth is not None:
            document["crawl"] = {"depth": depth}
        if is_new or document.as_string() != before:
            self.make_folder()
            with files.atomic_write(path) as file:
                file.write(document.as_string().encode())


def _set_list(document: Any, key: str, old: list[str], new: list[str]) -> None:
    written_key = next((written for written in document if plain_key(written) == key), key)
    if isinstance(document.get(written_key), list) and new[: len(old)] == old:
        document[written_key].extend(new[len(old) :])  # in place, so comments between the entries stay
    elif new != old:
        document[written_key] = new
