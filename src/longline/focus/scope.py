"""Which addresses a topic may fetch at all."""

import re
from collections.abc import Iterable

from longline.model import Decision, Outcome
from longline.settings.topic import TopicSettings
from longline.urls import hostname_of, page_key, readable, site_of

_NOT_A_DOCUMENT = re.compile(
    r"[^?]*\.(?:jpe?g|png|gif|webp|avif|bmp|ico|svg|tiff?|css|js|mjs|woff2?|ttf|otf|eot|mp[34]|m4[av]|avi|mov|mkv"
    r"|wmv|flv|webm|wav|ogg|swf|exe|msi|dmg|apk|iso|deb|rpm)(?:\?|$)",
    re.IGNORECASE,
)


class UrlPatterns:
    """Regular expressions, tried on an address both as it is sent and as people read it."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = [re.compile(pattern) for pattern in patterns]

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def match(self, url: str) -> str | None:
        """The first pattern that is found in `url`."""
        spellings = {url, readable(url)} if self._patterns else ()
        return next((p.pattern for p in self._patterns if any(map(p.search, spellings))), None)


class Scope:
    def __init__(self, topic: TopicSettings) -> None:
        self._seeds = {page_key(seed) for seed in topic.seeds}
        self._sites = {site_of(seed) for seed in topic.seeds}
        self._anywhere = topic.crawl.scope == "web"
        self._include = UrlPatterns(topic.crawl.include)
        self._exclude = UrlPatterns(topic.crawl.exclude)

    def in_seed_sites(self, url: str) -> bool:
        name = hostname_of(url)
        while name and name not in self._sites:
            name = name.partition(".")[2]
        return bool(name)

    def refusal(self, url: str, from_seed: bool = False) -> Decision | None:
        """Why `url` is not to be fetched. `from_seed` marks a seed or where one redirects to."""
        if not (self._anywhere or self.in_seed_sites(url)):
            return Decision(Outcome.OUT_OF_SCOPE, "it is outside the seeds' sites")
        if exclusion := self.exclusion(url):
            return exclusion
        if from_seed:
            return None
        if self._include and not self._include.match(url):
            return Decision(Outcome.EXCLUDED, "it matches no pattern in crawl.include")
        if _NOT_A_DOCUMENT.match(url):
            return Decision(Outcome.EXCLUDED, "it is an image, script, recording or program")
        return None

    def exclusion(self, url: str) -> Decision | None:
        if (pattern := self._exclude.match(url)) is not None and page_key(url) not in self._seeds:
            return Decision(Outcome.EXCLUDED, f"it matches '{pattern}' in crawl.exclude")
        return None
