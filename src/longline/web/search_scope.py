"""The topics that a page of the site is about."""

from typing import NamedTuple
from urllib.parse import quote

from longline.settings.topic import TopicSettings


class SearchScope(NamedTuple):
    """The topics that a search box searches, with the path and title of their page."""

    path: str
    title: str
    topics: list[str]


def scope_of(name: str, settings: TopicSettings) -> SearchScope:
    return SearchScope(f"/topics/{quote(name)}", settings.title or name, [name])
