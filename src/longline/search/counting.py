"""The total and the facets, in which a group of copies counts once.

The index counts documents. Only the matches that have copies are read out of it, and whatever a group of them
has added more than once is taken off again.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache, lru_cache, partial
from itertools import chain
from operator import itemgetter
from typing import NamedTuple
from weakref import WeakKeyDictionary

from longline.index import fields
from longline.index.clauses import Clause, CopyGroups, Group
from longline.search.entries import HAS_COPIES
from longline.search.facets import DATE, Facet, FacetValue, date_spans, facets_of
from longline.search.matching import full_matches
from longline.search.profiles import read_copy_key
from longline.search.record_surplus import Matches, own_facet_surplus
from longline.search.topic_search import TopicSearch
from longline.store.topic import TopicStore
from longline.text.fold import fold

FACET_SIZE = 20  # values shown
MAX_SPARE_VALUES = 1000  # asked for beside those, in case folding takes others' places from them

Value = tuple[str, str]  # a facet's name, and one of its values

_shared: WeakKeyDictionary[TopicStore, tuple[object, list[int]]] = WeakKeyDictionary()


class Count(NamedTuple):
    """The numbers of a search's full matches: in all, by topic and by facet value."""

    total: int
    totals: dict[str, int]  # of each topic alone
    facets: dict[str, list[FacetValue]]
    has_copies: bool  # among the matches, and folded


class _Surplus(NamedTuple):
    """How much more the index counts than there are results."""

    total: int
    totals: Counter[str]
    values: Counter[Value]


def count(topic_searches: Sequence[TopicSearch], folds: bool) -> Count:
    """Count the full matches and their facets. With `folds`, a group of copies counts once."""
    spans, cuts = _spans_and_cuts(topic_searches[0].today)
    surplus = _surplus(topic_searches if folds else (), spans, cuts)
    facets, folded_values = _common_facets(topic_searches), Counter(name for name, _ in surplus.values)
    sizes = {name: FACET_SIZE + min(folded_values[name], MAX_SPARE_VALUES) for name in facets}
    per_topic = [_TopicCounts(topic_search, sizes, cuts) for topic_search in topic_searches]

    def commonest(name: str, among: Iterable[str]) -> list[FacetValue]:
        counts = {
            value: sum(each.values[name].get(value, 0) for each in per_topic) - surplus.values[name, value]
            for value in among
        }
        chosen = sorted(counts, key=lambda value: (-counts[value], value))[:FACET_SIZE]
        return [FacetValue(value, counts[value], facets[name].filter(name, value)) for value in chosen]

    counted = {}
    for name in facets:
        chosen = commonest(name, {value for each in per_topic for value in each.values[name]})
        is_recounted = [each.recount(name, chosen) for each in per_topic]
        counted[name] = commonest(name, (each.value for each in chosen)) if any(is_recounted) else chosen
    if not counted.get("validity", True):  # most topics have no rules
        del counted["validity"]
    days = list(map(sum, zip(*(each.days for each in per_topic), strict=True)))
    counted[DATE] = [
        FacetValue(name, found - surplus.values[DATE, name], f"{DATE}:{name}")
        for name, span in spans.items()
        if (found := sum(days[cuts.index(span.start) : cuts.index(span.stop)]))
    ]
    totals = {each.topic: each.total - surplus.totals[each.topic] for each in per_topic}
    return Count(sum(each.total for each in per_topic) - surplus.total, totals, counted, surplus.total > 0)


@lru_cache(maxsize=4)
def _spans_and_cuts(today: int) -> tuple[dict[str, range], list[int]]:
    """Return the date facet's values with their days, and the days at which any of them starts or ends."""
    spans = date_spans(today)
    return spans, sorted({cut for span in spans.values() for cut in (span.start, span.stop)})


def _common_facets(topic_searches: Sequence[TopicSearch]) -> dict[str, Facet]:
    """Return the facets that every topic with such a field counts. One of mixed types is taken as text."""
    facets: dict[str, Facet] = {}
    uncounted: set[str] = set()
    for schema in (topic_search.index.schema for topic_search in topic_searches):
        own = facets_of(schema)
        for name, facet in own.items():
            if facets.setdefault(name, facet).kind != facet.kind:
                facets[name] = facet._replace(kind="text")
        uncounted |= schema.own_fields.keys() - own
    # A filter cannot tell `Tons` from `tons`, so it would give more than either counts.
    spellings = Counter(map(fold, facets.keys() | uncounted))
    return {
        name: facet for name, facet in facets.items() if name not in uncounted and spellings[fold(name)] == 1
    }


class _TopicCounts:
    """One topic's matches, as its index counts them."""

    def __init__(self, topic_search: TopicSearch, sizes: dict[str, int], day_cuts: list[int]) -> None:
        self.topic = topic_search.topic.name
        self._topic_search = topic_search
        self._matches = full_matches(topic_search.query)
        self._facets = {
            name: each for name, each in facets_of(topic_search.index.schema).items() if name in sizes
        }
        wanted = {facet.field: sizes[name] for name, facet in self._facets.items()}
        self.total, values, self.days, self._rough = topic_search.index.count(self._matches, wanted, day_cuts)
        self._cut_short = {field for field, size in wanted.items() if len(values[field]) == size}
        self.values: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for name, facet in self._facets.items():
            self.values[name] = {facet.spelled(value): n for value, n in values[facet.field].items()}

    def recount(self, name: str, chosen: list[FacetValue]) -> bool:
        """Count again the chosen values that were too rare here to be listed, or were counted roughly.

        Return whether there were any.
        """
        if (facet := self._facets.get(name)) is None or facet.field not in self._cut_short:
            return False
        known = () if facet.field in self._rough else self.values[name]
        if unsure := [each.filter for each in chosen if each.value not in known]:
            having = Group(
                any_of=[clause for each in unsure for clause in self._topic_search.parse(each).required]
            )
            again = self._topic_search.index.count(
                Group([self._matches, having]), {facet.field: MAX_SPARE_VALUES}
            )
            # A document has several categories, so others come up too, and only in part.
            spelled = {facet.spelled(value): n for value, n in again.values[facet.field].items()}
            self.values[name] |= {
                each.value: spelled.get(each.value, 0) for each in chosen if each.filter in unsure
            }
        return bool(unsure)


def _surplus(topic_searches: Sequence[TopicSearch], spans: dict[str, range], cuts: list[int]) -> _Surplus:
    """Work out by how much copies inflate the index's total and facet counts."""
    shared = _groups_in_several(topic_searches)
    may_have_copies: Clause = Group(any_of=[HAS_COPIES, CopyGroups(shared)]) if shared else HAS_COPIES
    totals: Counter[str] = Counter()
    groups, days, profiles = list[int](), list[int](), list[str]()
    with_copies: list[Matches] = []
    for topic_search in topic_searches:
        matches = Group([full_matches(topic_search.query), may_have_copies])
        if not (shared or topic_search.index.frequency(HAS_COPIES.field, *HAS_COPIES.tokens)):
            continue
        found = topic_search.index.columns(matches, (fields.GROUP, fields.DAY, fields.PROFILE, fields.ID))
        with_copies.append((topic_search.index, found[3], found[0], found[2]))
        totals[topic_search.topic.name] = len(found[0]) - len(set(found[0]))
        groups += found[0]
        days += map(cache(partial(bisect_right, cuts)), found[1])  # the stretch between two cuts
        profiles += found[2]
    if len(set(groups)) == len(groups):
        return _Surplus(0, totals, Counter())

    @cache
    def spans_of(stretch: int) -> frozenset[Value]:
        return frozenset(
            (DATE, name) for name, span in spans.items() if stretch and cuts[stretch - 1] in span
        )

    values = _repeats(groups, map(_values_of, profiles)) + own_facet_surplus(with_copies)
    # Copies mostly share their day, so only the few that do not are compared value by value.
    placings = Counter(zip(groups, days, strict=True))
    distinct_groups = len(set(groups))
    for stretch, extra in (Counter(days) - Counter(map(itemgetter(1), placings))).items():
        values.update(dict.fromkeys(spans_of(stretch), extra))
    if len(placings) > distinct_groups:
        values += _repeats(map(itemgetter(0), placings), map(spans_of, map(itemgetter(1), placings)))
    return _Surplus(len(groups) - distinct_groups, totals, values)


@lru_cache(maxsize=20_000)
def _values_of(profile: str) -> frozenset[Value]:
    return frozenset(
        _interned((name, value)) for name, values in read_copy_key(profile).facets.items() for value in values
    )


@lru_cache(maxsize=20_000)
def _interned(value: Value) -> Value:
    """Return one shared object for equal values, which sets then need not compare."""
    return value


def _repeats(groups: Iterable[int], values: Iterable[frozenset[Value]]) -> Counter[Value]:
    """Return, for each value, the number of documents that have it less the number of groups that do."""
    firsts: dict[int, frozenset[Value]] = {}
    seconds: dict[int, frozenset[Value]] = {}
    unions: dict[int, set[Value]] = {}  # most groups are pairs, and need none
    repeated: list[Collection[Value]] = []
    for group, own in zip(groups, values, strict=True):
        if group not in firsts:
            firsts[group] = own
        elif group not in seconds:
            seconds[group] = own
            repeated.append(firsts[group] & own)
        else:
            if (union := unions.get(group)) is None:
                union = unions[group] = {*firsts[group], *seconds[group]}
            repeated.append(union & own)
            union |= own
    return Counter(chain.from_iterable(repeated))


def _groups_in_several(topic_searches: Sequence[TopicSearch]) -> list[int]:
    """Return the groups of copies that span these topics, which no one topic's index knows of.

    The answer is remembered until a document changes.
    """
    if len(topic_searches) < 2:
        return []
    versions = {each.topic.store.id: each.tx.documents.signals_version() for each in topic_searches}
    known_for, groups = _shared.get(store := topic_searches[0].topic.store, (None, []))
    if known_for != versions:
        _shared[store] = versions, (groups := topic_searches[0].tx.copies.shared_among(versions))
    return groups
