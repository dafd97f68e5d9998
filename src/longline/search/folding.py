"""Folding: which of the matching copies is shown for them all, and which came first."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from longline.index import fields
from longline.index.clauses import CopyGroups, Group
from longline.search.profiles import CopyKey, read_copy_key
from longline.search.topic_search import Candidate, TopicSearch
from longline.store.documents import Signals

_COLUMNS = (fields.ID, fields.GROUP, fields.PROFILE, fields.DAY, fields.TITLE_LENGTH, fields.ARRIVAL)


class Member(NamedTuple):
    """One document in a group of copies, with the search of its topic."""

    topic_search: TopicSearch
    signals: Signals


class Fold(NamedTuple):
    """The copies that make one result."""

    leader: Member  # the first publisher's
    earliest: Member  # the first to arrive here
    size: int


class _CopyFacts(NamedTuple):
    """What is known of one copy, from which the first publisher is told."""

    member: Member
    profile: CopyKey
    precedence: tuple[float, float]  # its day, and its title's length: a repost may add to that
    arrival: tuple[float, float]


class Folding:
    """The folds among a search's full matches, or with `partial` among its loose ones."""

    def __init__(self, topic_searches: Sequence[TopicSearch], partial: bool) -> None:
        self._topic_searches = topic_searches
        self._partial = partial
        self._folds: dict[int, Fold | None] = {}

    def of(self, candidates: Sequence[Candidate]) -> list[Fold]:
        """Return each candidate's fold."""
        if unknown := {each.signals.duplicate_group for each in candidates} - self._folds.keys():
            copies = self._copies_in(unknown)
            self._folds |= {group: _fold(copies[group]) if group in copies else None for group in unknown}
        return [self._folds[each.signals.duplicate_group] or alone(each) for each in candidates]

    def _copies_in(self, groups: set[int]) -> dict[int, list[_CopyFacts]]:
        copies: dict[int, list[_CopyFacts]] = {}
        for topic_search in self._topic_searches:
            if (matches := topic_search.matches(self._partial)) is None:
                continue
            columns = topic_search.index.columns(Group([CopyGroups(groups), matches]), _COLUMNS)
            boosted_signals = topic_search.boosted_signals(columns[0])
            for page, group, profile, day, title_length, position in zip(*columns, strict=True):
                if page in boosted_signals:
                    member = Member(topic_search, signals := boosted_signals[page][0])
                    arrival = signals.arrived_at or 0.0, position or 0.0
                    copy = _CopyFacts(member, read_copy_key(profile), (day, title_length), arrival)
                    copies.setdefault(group, []).append(copy)
        return copies


def alone(candidate: Candidate) -> Fold:
    """Return the fold of a candidate that has no copies."""
    member = Member(candidate.topic_search, candidate.signals)
    return Fold(member, member, 1)


def first_of_each_group(candidates: Iterable[Candidate], seen: set[int]) -> Iterator[Candidate]:
    """Yield the first candidate of each group that is not in `seen`, and add its group to `seen`."""
    for each in candidates:
        if (group := each.signals.duplicate_group) not in seen:
            seen.add(group)
            yield each


def _fold(copies: list[_CopyFacts]) -> Fold:
    """Fold copies under a leader: the site that others credit, else one that credits nobody, else the first."""
    if len(copies) == 1:
        return Fold(copies[0].member, copies[0].member, 1)
    credits = {copy.profile.credited for copy in copies} - {""}
    profiles = {copy.profile.site: copy.profile for copy in copies}
    credited = {site for site, profile in profiles.items() if profile.is_named_in(credits)}

    def rank(copy: _CopyFacts) -> tuple[object, ...]:
        profile = copy.profile
        return (
            profile.is_variant,
            profile.site not in credited,
            profile.is_passed_on,
            copy.precedence,
            not profile.is_signed,
            copy.arrival,
        )

    leader = min(copies, key=rank)
    return Fold(leader.member, min(copies, key=lambda copy: copy.arrival).member, len(copies))
