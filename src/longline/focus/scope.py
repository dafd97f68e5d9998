"""The scope: which URLs a topic may fetch at all."""

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache

from longline.errors import RunawayPatternError
from longline.messages import Message
from longline.model import Decision, Link, Outcome, PageKind
from longline.patterns import pattern
from longline.plugins.manager import Plugins, plugins_of
from longline.settings.topic import TopicSettings
from longline.urls import URL_CACHE_SIZE, host_of, hostname_of, page_key, pattern_of, readable, site_of

OUTSIDE = Decision(Outcome.OUT_OF_SCOPE, Message("scope-outside-sites", "it is outside the seeds' sites"))
_LISTINGS = (PageKind.FEED, PageKind.SITEMAP, PageKind.LIST_DATA)  # which crawl.include does not hold back
_NOT_INCLUDED = Decision(
    Outcome.EXCLUDED, Message("scope-not-included", "it matches no pattern in crawl.include")
)
_HOST = re.compile(r"(?:localhost|[\w-]+(?:\.[\w-]+)+)(?::\d+)?")


class UrlPatterns:
    """Regular expressions that are tried on a URL both as it is sent and as people read it."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = list(map(pattern, patterns))

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def match(self, url: str) -> str | None:
        """Return the first pattern that is found in `url`, if any. May raise RunawayPatternError."""
        if not self._patterns:
            return None
        spellings = {url, readable(url)}
        return next((each.written for each in self._patterns if any(map(each.search, spellings))), None)

    def match_or_none(self, url: str) -> str | None:
        """Return what `match` does, but take a pattern that runs too long for no match."""
        with suppress(RunawayPatternError):
            return self.match(url)
        return None


def _enclosing_site(url: str, sites: Collection[str]) -> str:
    """Return the one of `sites` that is the URL's host or a domain above it, or else ""."""
    name = hostname_of(url)
    while name and name not in sites:
        name = name.partition(".")[2]
    return name


class Scope:
    """A topic's URL rules: its seeds' sites, patterns, blacklist, barren entries and plugins' filters."""

    def __init__(self, topic: TopicSettings, barren: Collection[str] = ()) -> None:
        self._topic = topic
        self._seeds = {page_key(seed) for seed in topic.seeds}
        self._sites = {site_of(url) for url in topic.start_urls}
        self._anywhere = topic.crawl.scope == "web"
        self._include = UrlPatterns(topic.crawl.include)
        self._exclude = UrlPatterns(topic.crawl.exclude)
        entries = topic.focus.blacklist
        self._banned_hosts = {
            entry.lower().removeprefix("www.") for entry in entries if _HOST.fullmatch(entry)
        }
        self._banned = UrlPatterns(entry for entry in entries if not _HOST.fullmatch(entry))
        self._barren = barren
        self._refusal_of = lru_cache(URL_CACHE_SIZE)(self._refusal_uncached)

    def in_seed_sites(self, url: str) -> bool:
        return bool(self.seed_site_of(url))

    def seed_site_of(self, url: str) -> str:
        """Return the seed's site that the URL is on or under, or else ""."""
        return _enclosing_site(url, self._sites)

    def refusal(self, link: Link, from_seed: bool = False) -> Decision | None:
        """Return why `link` is not to be followed, or None. `from_seed` marks a seed or its redirect."""
        return self._refusal_of(link.url, True) if from_seed else self.refusals([link])[0]

    def refusals(self, links: Sequence[Link]) -> list[Decision | None]:
        """Return for each of a page's links why it is not to be followed, or None."""
        refusals = [self._refusal_of(link.url, link.kind in _LISTINGS) for link in links]
        open_places = [at for at, refusal in enumerate(refusals) if not refusal]
        for at, refusal in self._plugins.refusals([links[at] for at in open_places]).items():
            refusals[open_places[at]] = refusal
        return refusals

    def _refusal_uncached(self, url: str, is_included: bool) -> Decision | None:
        if (beyond := self.reach_refusal(url, is_included)) == OUTSIDE:
            return beyond
        return self.exclusion(url) or self.barren_refusal(url) or beyond

    def reach_refusal(self, url: str, is_included: bool) -> Decision | None:
        """Return why the seeds and `crawl.include` do not cover `url`. `is_included` waives the latter."""
        if not (self._anywhere or self.in_seed_sites(url)):
            return OUTSIDE
        try:
            return _NOT_INCLUDED if self._include and not (is_included or self._include.match(url)) else None
        except RunawayPatternError as error:
            return Decision(Outcome.EXCLUDED, Message.of(error))

    @cached_property
    def _plugins(self) -> Plugins:
        return plugins_of(self._topic)

    def exclusion(self, url: str) -> Decision | None:
        """Return the refusal if `crawl.exclude` or `focus.blacklist` matches `url` and it is no seed.

        Such a refusal also hides a page that is already stored.
        """
        url = url.partition("#version=")[0]  # an earlier version goes with its page
        try:
            if (entry := self._exclude.match(url)) is not None:
                decision = matches_setting(Outcome.EXCLUDED, entry, "crawl.exclude")
            elif entry := self._banned.match(url) or self._banned_host(url):
                decision = matches_setting(Outcome.BLACKLISTED, entry, "focus.blacklist")
            else:
                return None
        except RunawayPatternError as error:
            decision = Decision(Outcome.EXCLUDED, Message.of(error))
        return None if page_key(url) in self._seeds else decision

    def _banned_host(self, url: str) -> str | None:
        if not self._banned_hosts:
            return None
        return (
            host_of(url) if host_of(url) in self._banned_hosts else _enclosing_site(url, self._banned_hosts)
        )

    def barren_refusal(self, url: str) -> Decision | None:
        """Return a refusal if the URL's host or pattern gave no page on topic. Seeds' sites are exempt."""
        if self._barren and not self.in_seed_sites(url):
            for entry in (host_of(url), pattern_of(url)):
                if entry in self._barren:
                    return _found_barren(entry)
        return None


# These are cached because many links meet the same entry.
@lru_cache(maxsize=1024)
def matches_setting(outcome: Outcome, entry: str, setting: str) -> Decision:
    """Return the decision for a URL that matches an entry of a list in the settings."""
    reason = Message(
        "scope-matches-setting", "it matches '{entry}' in {setting}", entry=entry, setting=setting
    )
    return Decision(outcome, reason)


@lru_cache(maxsize=1024)
def _found_barren(entry: str) -> Decision:
    reason = Message(
        "scope-barren", "{entry} gave no page on topic; see `longline topic blacklist`", entry=entry
    )
    return Decision(Outcome.BLACKLISTED, reason)
