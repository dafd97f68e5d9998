"""The verdict on a page, and the promise of its links."""

from longline.focus.profile import Profile, weighted_parts
from longline.focus.scope import Scope, UrlPatterns
from longline.model import Analysis, Decision, Link, Outcome, Verdict
from longline.settings.topic import TopicSettings
from longline.text.tokens import analyse


class Judge:
    def __init__(self, topic: TopicSettings) -> None:
        self.scope = Scope(topic)
        self._focus = topic.focus
        self._keep = UrlPatterns(topic.focus.keep)
        self._profile = Profile(topic.weighted_keywords)

    def verdict(self, url: str, analysis: Analysis, noindex: bool) -> Verdict:
        relevance = (
            self._profile.cosine(weighted_parts(analysis, self._focus.weights)) if self._profile else 0.0
        )
        return Verdict(self._decide(url, analysis, noindex, relevance), relevance)

    def _decide(self, url: str, analysis: Analysis, noindex: bool, relevance: float) -> Decision:
        if noindex:
            return Decision(Outcome.NOINDEX, "the page asks not to be indexed")
        if exclusion := self.scope.exclusion(url):
            return exclusion
        if not any(analysis[part].tokens for part in ("title", "body", "rest")):
            return Decision(Outcome.EMPTY, "it has no text; a script may build it in the browser")
        if not self._profile:
            return Decision(Outcome.KEPT, "the topic has no keywords, so it keeps every page")
        if (pattern := self._keep.match(url)) is not None:
            return Decision(Outcome.KEPT, f"it matches '{pattern}' in focus.keep")
        threshold = self._focus.threshold
        if relevance >= threshold:
            return Decision(
                Outcome.KEPT, f"its relevance {relevance:.3f} reaches the threshold {threshold:g}"
            )
        return Decision(
            Outcome.OFF_TOPIC, f"its relevance {relevance:.3f} is below the threshold {threshold:g}"
        )

    def promise(self, link: Link, relevance: float) -> float:
        """How likely `link` is to lead to the topic, from a page of this `relevance`."""
        if not self._profile:
            return 0.0
        words = self._profile.cosine([(analyse(link.anchor), 3.0), (analyse(link.context), 1.0)])
        return 0.7 * relevance + 0.3 * words
