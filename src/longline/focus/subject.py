"""Measuring a few words, such as a link's, against the topic."""

from collections.abc import Iterable, Sequence

import numpy as np

from longline.focus.judge import Judge
from longline.focus.relevance import TYPICAL_COSINE
from longline.focus.terms import Texts, language_of
from longline.model import LinkText
from longline.plugins import Match
from longline.text.tokens import analyse_each

LEARNED_SCALE = 3.0  # a few words score less than a page of them would
CACHED_TEXTS = 10_000  # a site repeats its menus and headlines on every page
TEXTS_AT_ONCE = 5000

# What the links to a short page add to its relevance, in thresholds.
STRONG_BOOST = 1.25  # enough to keep the page
WEAK_BOOST = 0.5  # enough to keep it only if its own words come close


class TopicSubject:
    """The `Subject` that link scorers are given, for one version of the topic model."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._known: dict[str, Match] = {}

    def match(self, text: str) -> Match:
        if text not in self._known:
            [self._known[text]] = self._measure([text])
        return self._known[text]

    def expect(self, links: Iterable[LinkText]) -> None:
        """Measure the words of links that are about to be scored. Many cost little more than one."""
        if len(self._known) > CACHED_TEXTS:
            self._known.clear()
        if not self._judge.keywords:
            return
        texts = (text for link in links for text in (link.anchor or link.menu_label, link.context))
        new = [text for text in dict.fromkeys(texts) if text not in self._known]
        for start in range(0, len(new), TEXTS_AT_ONCE):
            some = new[start : start + TEXTS_AT_ONCE]
            self._known.update(zip(some, self._measure(some), strict=True))

    def link_boost(self, text: LinkText, is_notice: bool, from_topic: bool) -> float:
        """Return the relevance that a link adds to a short page. Menus lead everywhere, and add none."""
        if not text.context:
            return 0.0
        has_topical_context = from_topic or self.match(text.context).keywords > 0
        is_strong = self.match(text.anchor).keywords > 0 or (is_notice and has_topical_context)
        return self._judge.focus.threshold * (STRONG_BOOST if is_strong else WEAK_BOOST * from_topic)

    def _measure(self, written: Sequence[str]) -> list[Match]:
        analysed = analyse_each(written)
        texts, languages = Texts([[(each, 1.0)] for each in analysed]), list(map(language_of, analysed))
        terms, learned = texts.terms(np.maximum), np.zeros(texts.count)
        for language, model in self._judge.topic_model.profile.items():
            if language in languages:
                scores = np.bincount(
                    terms.texts, model.shares(terms.ids, terms.counts, terms.texts), texts.count
                )
                learned += scores * model.trust * (np.array(languages) == language)
        cosines = self._judge.keywords.cosines(texts, terms, languages)
        return list(map(Match, cosines, np.tanh(LEARNED_SCALE / TYPICAL_COSINE * learned).tolist()))
