"""Fetching and applying robots.txt, as RFC 9309 specifies."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from protego import Protego

from longline.fetch.results import Failure, FetchResult, Redirect
from longline.messages import Message
from longline.model import Decision, Outcome, Response
from longline.urls import without_fragment

MAX_BYTES = 512 * 1024  # the RFC asks that at least 500 KiB be read
MAX_REDIRECTS = 5  # the RFC asks that at least five be followed
RULES_LIFETIME = 24 * 3600.0  # the longest that the RFC lets rules be cached
FAILURE_LIFETIME = 0.5  # long enough to answer the requests that were waiting on this one

_FORBIDDEN = Decision(Outcome.ROBOTS_DENIED, Message("robots-forbids", "the site's robots.txt forbids it"))


@dataclass(frozen=True, slots=True)
class Robots:
    """One origin's rules for one robot, or the failure that keeps them unknown."""

    rules: Protego | Failure
    robot: str
    expires: float

    def refusal(self, url: str) -> Failure | None:
        """Return the failure that keeps `url` from being fetched, or None if it is allowed."""
        if isinstance(self.rules, Failure):
            return self.rules
        if self.rules.can_fetch(without_fragment(url), self.robot):
            return None
        return Failure(_FORBIDDEN, requested=False)

    @property
    def sitemaps(self) -> list[str]:
        return [] if isinstance(self.rules, Failure) else list(self.rules.sitemaps)

    @property
    def crawl_delay(self) -> float:
        return 0.0 if isinstance(self.rules, Failure) else self.rules.crawl_delay(self.robot) or 0.0


async def read_robots(origin: str, user_agent: str, get: Callable[[str], Awaitable[FetchResult]]) -> Robots:
    """Fetch and parse an origin's robots.txt through `get`, following redirects."""
    # Groups are matched against the product token alone, or "crawler" in a comment would match too.
    robot = user_agent.partition("/")[0] if not user_agent.startswith("Mozilla/") else user_agent
    result = await get(f"{origin}/robots.txt")
    for _ in range(MAX_REDIRECTS):
        if isinstance(result, Redirect):
            result = await get(result.target)
    if isinstance(result, Failure) and _leaves_rules_unknown(result):
        outcome, reason = result.decision
        if result.status:
            reason = Message(
                "robots-unavailable", "for robots.txt {cause}, which allows nothing for now", cause=reason
            )
        failure = replace(result, decision=Decision(outcome, reason), host_at_fault=True, requested=False)
        return Robots(failure, robot, time.time() + FAILURE_LIFETIME)
    text = result.body.decode("utf-8-sig", errors="replace") if isinstance(result, Response) else ""
    return Robots(Protego.parse(text), robot, time.time() + RULES_LIFETIME)


def _leaves_rules_unknown(failure: Failure) -> bool:
    """Return whether the rules are unknown (a 5xx, a 429 or no answer). Another 4xx means no rules."""
    return failure.transient or failure.decision.outcome in (Outcome.UNREACHABLE, Outcome.PRIVATE_ADDRESS)
