"""The built-in link scorer: what the words in and around a link say about its target."""

import re
from functools import lru_cache

from longline.model import Link, LinkText
from longline.plugins import Subject, hook
from longline.settings.topic import TopicSettings
from longline.urls import URL_CACHE_SIZE, readable

# In log-odds that the target is on topic.
KEYWORD_WEIGHT = 5.0  # for a text that is nothing but keywords
LEARNED_WEIGHT = 0.3  # at most, for the words that had been learned when the link was found

_PATH_NOISE = re.compile(r"\.\w{2,5}(?=\?|$)|\b(?:index|default)\b")


class LinkWords:
    """The plugin `link-words`."""

    def __init__(self, topic: TopicSettings) -> None:
        self._has_keywords = bool(topic.keywords)

    @hook
    def score_link(self, link: Link, subject: Subject) -> float | None:
        if not self._has_keywords:
            return None
        anchor, context = subject.match(link.anchor), subject.match(_context_of(link))
        keywords, learned = anchor.keywords + context.keywords, anchor.learned + context.learned
        return KEYWORD_WEIGHT * keywords + LEARNED_WEIGHT * learned


def link_text(link: Link, bonus: float) -> LinkText:
    """Return a link's words in the form in which they are stored."""
    if link.in_menu:
        return LinkText("", "", link.anchor, None, bonus)
    return LinkText(link.anchor, _context_of(link), "", link.day, bonus)


def stored_link(url: str, text: LinkText) -> Link:
    """Return the link that `link_text` was given, as far as its words are stored."""
    context = text.context.rpartition("\t")[0]
    return Link(url, text.anchor or text.menu_label, context, in_menu=not text.context, day=text.day)


def _context_of(link: Link) -> str:
    """Return the words around a link, with those of its address. A menu's neighbours say nothing of it."""
    return "" if link.in_menu else f"{link.context}\t{_words_in(link.url)}"


@lru_cache(URL_CACHE_SIZE)
def _words_in(url: str) -> str:
    return _PATH_NOISE.sub("", readable(url).split("/", 3)[3])
