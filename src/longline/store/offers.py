"""The links that pages offer to the frontier, and the choice among several links to one page."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from longline.model import Decision, Outcome, PageKind, ScoredLink


class Offer(NamedTuple):
    """The links that one page offers to the frontier, with the depth and tunnel at which they lie."""

    referrer: int | None
    depth: int
    tunnel: int
    scored_links: Iterable[ScoredLink]
    is_new: bool = False  # a page that is unknown so far has newly appeared, and is no backlog

    @classmethod
    def from_json(cls, values: Sequence[Any]) -> "Offer":
        """Return the offer of one link that `Candidate.to_json` has described."""
        referrer, depth, tunnel, is_new, *of_link = values
        link = ScoredLink._make(of_link)
        refusal = link.refusal and Decision(Outcome(link.refusal[0]), link.refusal[1])
        return cls(
            referrer, depth, tunnel, [link._replace(refusal=refusal, kind=PageKind(link.kind))], is_new
        )


@dataclass(slots=True)
class Candidate:
    """A linked page, with the shortest path and the best link that have been offered for it."""

    scored_link: ScoredLink
    referrer: int | None
    depth: int
    tunnel: int
    is_new: bool

    def to_json(self) -> list[Any]:
        return [self.referrer, self.depth, self.tunnel, self.is_new, *self.scored_link]


def best_of_each(offers: Iterable[Offer]) -> dict[int, Candidate]:
    """Merge the offers into one candidate per page, with its shortest path and its best link."""
    candidates: dict[int, Candidate] = {}
    for referrer, depth, tunnel, scored_links, is_new in offers:
        for scored_link in scored_links:
            if (other := candidates.get(scored_link.id)) is None:
                candidates[scored_link.id] = Candidate(scored_link, referrer, depth, tunnel, is_new)
                continue
            if is_new:
                other.is_new = True
            if depth < other.depth or tunnel < other.tunnel:
                other.depth, other.tunnel = min(other.depth, depth), min(other.tunnel, tunnel)
            best = other.scored_link
            if (
                scored_link.score > best.score
                if scored_link.refusal is best.refusal
                else _rank(scored_link) > _rank(best)
            ):
                other.scored_link, other.referrer = scored_link, referrer
    return candidates


def _rank(scored_link: ScoredLink) -> tuple[bool, bool, float]:
    """Return the key by which one of two links to a page wins: an action always does, and a trap never."""
    outcome = scored_link.refusal and scored_link.refusal.outcome
    return outcome is Outcome.ACTION, outcome is not Outcome.TRAP, scored_link.score
