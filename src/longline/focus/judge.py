"""Deciding whether a page is kept, from its evidence, the settings and the topic model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from longline.focus.company import Company
from longline.focus.evidence import Evidence, Sense, examine
from longline.focus.keywords import Keywords
from longline.focus.profile import Profile
from longline.focus.scope import Scope, UrlPatterns, matches_setting
from longline.messages import Message
from longline.model import Analysis, Decision, Document, Outcome, Verdict, is_web_page
from longline.settings.topic import TopicSettings
from longline.text.vocabulary import vocabulary_of
from longline.urls import host_of, readable

MARKED_RELEVANCE = 2  # in thresholds: a page marked on topic counts as clearly so

_NO_DATABASE = Decision(
    Outcome.OUT_OF_SCOPE, Message("verdict-database-unnamed", "the settings no longer name its database")
)
_FEED = Decision(
    Outcome.FEED,
    Message("verdict-feed", "it is a feed, a sitemap or a list's data, whose entries are followed"),
)
_ADDED = Decision(Outcome.KEPT, Message("verdict-added", "the owner added it"))
NOINDEX_DECISION = Decision(Outcome.NOINDEX, Message("verdict-noindex", "the page asks not to be indexed"))
_EMPTY = Decision(
    Outcome.EMPTY, Message("verdict-empty", "it has no text; a script may build it in the browser")
)
_MARKED_ON = Decision(Outcome.KEPT, Message("verdict-marked-on", "it is marked as on topic"))
_MARKED_OFF = Decision(Outcome.OFF_TOPIC, Message("verdict-marked-off", "it is marked as off topic"))
_NO_KEYWORDS = Decision(
    Outcome.KEPT, Message("verdict-no-keywords", "the topic has no keywords, so it keeps every page")
)
_KEPT_BY_LINK = Decision(
    Outcome.KEPT,
    Message("verdict-short-page", "it is short, and the link or page that leads to it is on topic"),
)


@dataclass(frozen=True, slots=True)
class TopicModel:
    """What a topic has learned or been taught beyond its settings."""

    version: int = 0  # changes with whatever would change a verdict, apart from marks and companies
    profile: Profile = field(default_factory=dict)
    marks: Mapping[int, bool] = field(default_factory=dict)  # by page id: on topic or off
    barren: frozenset[str] = frozenset()  # hosts and URL patterns that gave no page on topic
    companies: Mapping[int, Company] = field(default_factory=dict)  # by the id of each page that one keeps
    companies_version: str | None = None


class Judge:
    """The source of verdicts for one version of a topic's settings and model."""

    def __init__(self, settings: TopicSettings, topic_model: TopicModel) -> None:
        self.topic_model = topic_model
        self.focus = settings.focus
        self.scope = Scope(settings, topic_model.barren)
        self.keywords = Keywords(settings.weighted_keywords, vocabulary_of(settings))
        self._databases = {database.name for database in settings.databases}
        self._keep = UrlPatterns(settings.focus.keep)

    def examine(self, document: Document, analysis: Analysis) -> Evidence:
        """Return a document's evidence, measured against this topic's keywords."""
        return examine(document, analysis, self.keywords, self.focus.weights)

    def own_relevance(self, evidence: Evidence, sense: Sense | None = None) -> float:
        """Return a page's relevance by its own words, and by their `sense` where it has a gist.

        It is the keyword cosine blended with the learned score.
        """
        keywords = sense.keywords if sense else evidence.keywords
        model = self.topic_model.profile.get(evidence.language)
        if model is None:
            return keywords
        learned = model.score(evidence.terms)
        if sense:
            learned += sense.share * (sense.learned - learned)
        return min(1.0, max(0.0, model.trust * learned + (1 - model.trust) * keywords))

    def verdict(
        self,
        page: int,
        url: str,
        evidence: Evidence,
        boost: float = 0.0,
        is_seed: bool = False,
        sense: Sense | None = None,
    ) -> Verdict:
        """Return the verdict on a stored page. `is_seed` is also true where a seed redirects to it."""
        verdict = self.verdict_on_subject(page, url, evidence, boost, sense)
        unreachable = self._unreachable_from_settings(
            url, evidence, is_seed or bool(self.topic_model.marks.get(page))
        )
        return verdict._replace(decision=unreachable) if unreachable else verdict

    def verdict_on_subject(
        self, page: int, url: str, evidence: Evidence, boost: float, sense: Sense | None = None
    ) -> Verdict:
        """Return the verdict that a page would get if the seeds led to it.

        `boost` is the relevance that the links to a short page add.
        """
        own = self.own_relevance(evidence, sense)
        relevance = min(1.0, own + boost * evidence.brevity)
        mark, threshold = self.topic_model.marks.get(page), self.focus.threshold
        company = self.topic_model.companies.get(page) if relevance < threshold else None
        if mark is not None:
            own = relevance = max(own, MARKED_RELEVANCE * threshold) if mark else 0.0
        elif company:
            relevance = threshold
        return Verdict(self._decide(url, evidence, mark, company, own, relevance), relevance, own)

    def _unreachable_from_settings(self, url: str, evidence: Evidence, is_named: bool) -> Decision | None:
        """Return a refusal if the settings no longer lead to a stored page.

        Such a page would otherwise stay in search and go stale.
        """
        if url.startswith("db://"):
            return None if host_of(url) in self._databases else _NO_DATABASE
        if evidence.added or not url.startswith("http"):
            return None
        fetched = url if is_web_page(url) else url.partition("!/")[0]
        return self.scope.reach_refusal(fetched.partition("#version=")[0], is_named or evidence.is_feed)

    def _decide(
        self,
        url: str,
        evidence: Evidence,
        mark: bool | None,
        company: Company | None,
        own: float,
        relevance: float,
    ) -> Decision:
        if evidence.is_feed:
            return _FEED
        if evidence.added and mark is None:
            return _ADDED
        if evidence.noindex:
            return NOINDEX_DECISION
        if exclusion := self.scope.exclusion(url):
            return exclusion
        if evidence.is_empty:
            return _EMPTY
        if mark is not None:
            return _MARKED_ON if mark else _MARKED_OFF
        if not self.keywords:
            return _NO_KEYWORDS
        if (pattern := self._keep.match_or_none(url)) is not None:
            return matches_setting(Outcome.KEPT, pattern, "focus.keep")
        if company:
            return Decision(Outcome.KEPT, _kept_for(company))
        threshold = self.focus.threshold
        if own < threshold <= relevance:
            return _KEPT_BY_LINK
        return _by_threshold(own >= threshold, f"{relevance:.3f}", f"{threshold:g}")


def _kept_for(company: Company) -> Message:
    if company.kind == "list":
        return Message(
            "verdict-company-list",
            "it stands in the list at {url}, whose items are mostly on topic",
            url=company.name,
        )
    if company.kind == "column":
        return Message(
            "verdict-company-column",
            "it stands in the column {name}, which is mostly on topic",
            name=company.name,
        )
    return Message(
        "verdict-company-folder",
        "it belongs with the pages on topic in the folder {path}",
        path=readable(company.name),
    )


@lru_cache(maxsize=2048)  # to three places, there are only a thousand relevances
def _by_threshold(is_reached: bool, relevance: str, threshold: str) -> Decision:
    if is_reached:
        reason = Message(
            "verdict-reaches-threshold",
            "its relevance {relevance} reaches the threshold {threshold}",
            relevance=relevance,
            threshold=threshold,
        )
        return Decision(Outcome.KEPT, reason)
    reason = Message(
        "verdict-below-threshold",
        "its relevance {relevance} is below the threshold {threshold}",
        relevance=relevance,
        threshold=threshold,
    )
    return Decision(Outcome.OFF_TOPIC, reason)
