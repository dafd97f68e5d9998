"""The order of the frontier, and the limits on how far a crawl goes."""

from functools import lru_cache

from longline.focus.link_score import TUNNEL_DECAY
from longline.messages import Message
from longline.model import Decision, Outcome, Position
from longline.settings.topic import DEFAULT_DEPTH, TopicSettings

DEPTH_COST = 1e-9  # of two equally promising pages, the shallower goes first


class FrontierPolicy:
    """The topic's rules for which URLs wait in the frontier, and in what order."""

    def __init__(self, settings: TopicSettings) -> None:
        self._crawl, self._focus = settings.crawl, settings.focus
        self.depth = DEFAULT_DEPTH if self._crawl.depth is None else self._crawl.depth
        self.counts_every_link = self._crawl.depth is not None
        # The other strategies are asked for by those who want every page.
        self.is_focused = bool(settings.keywords) and settings.crawl.strategy == "best-first"

    def priority(self, position: Position) -> float:
        """Return a URL's priority under the crawl's strategy. The highest is fetched first."""
        if self._crawl.strategy == "best-first":
            return position.score * TUNNEL_DECAY ** max(0, position.tunnel) - DEPTH_COST * position.depth
        return position.depth if self._crawl.strategy == "depth-first" else -position.depth

    def refusal(self, position: Position) -> Decision | None:
        """Return why a URL is too deep or too unpromising to fetch, or None if it may wait."""
        if position.depth > self.depth:
            return _too_deep(self.depth)
        if not self.is_focused or position.depth == 0:
            return None
        if position.tunnel > self._focus.tunnel:
            return _tunnel_too_long(self._focus.tunnel)
        if position.score < self._focus.link_threshold:
            return _score_too_low(self._focus.link_threshold)
        return None


# These are cached because every link of every page may need one.
@lru_cache
def _too_deep(depth: int) -> Decision:
    reason = Message(
        "frontier-too-deep", "it lies more than crawl.depth ({depth}) links from a seed", depth=depth
    )
    return Decision(Outcome.TOO_DEEP, reason)


@lru_cache
def _tunnel_too_long(tunnel: int) -> Decision:
    reason = Message(
        "frontier-tunnel-too-long",
        "more than focus.tunnel ({tunnel}) off-topic pages in a row lead to it",
        tunnel=tunnel,
    )
    return Decision(Outcome.UNPROMISING, reason)


@lru_cache
def _score_too_low(threshold: float) -> Decision:
    reason = Message(
        "frontier-score-too-low",
        "its links score below focus.link_threshold ({threshold})",
        threshold=format(threshold, "g"),
    )
    return Decision(Outcome.UNPROMISING, reason)
