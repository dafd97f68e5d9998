"""A page's company: the list, column or folder that it stands in.

Where much of a company is on topic by itself, its other pages are too, unless their words are unlike the rest.
Pages that are kept for their company do not count for it, so it cannot spread.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from longline.focus.evidence import Evidence
from longline.focus.profile import Profile
from longline.focus.terms import TermIds
from longline.text.arrays import Floats, Groups, places_in
from longline.urls import pattern_of

MIN_ON_TOPIC = 4  # pages of a company
# What each page counts for. A crawl fetches the likeliest first, so those that it passed over count a little.
WEIGHTS = {"on": 1, "off": 1, "marked-off": 5, "unfetched": 0.25, "left-out": 0}
MAX_SITE_SHARE = 0.8  # a folder or column with more of a site's addresses is the site, and says nothing
MAX_FOLDER_DEPTH = 8
NEWS_SHARE = 1 / 3  # of a folder's pages: with this many dates, list items or notices, it holds news
NO_LIKENESS = 1e-6  # all that rounding leaves where pages share no word


class Needs(NamedTuple):
    """What it takes for a company to keep a page."""

    share: float  # of the company's pages, which are on topic
    likeness: float  # of the page's words to theirs, where a typical one of them has 1


MANUAL = Needs(share=0.4, likeness=0.3)  # its folders are filed by subject
NEWS = Needs(share=0.6, likeness=0.8)  # it comes as it happens, whatever it is about


class Company(NamedTuple):
    """A list by its address, a column by its name or a folder by its path."""

    kind: Literal["list", "column", "folder"]
    name: str


class Member(NamedTuple):
    """One of a site's addresses, and what its own words or a mark say of it."""

    id: int
    url: str
    state: Literal["on", "off", "marked-off", "unfetched", "left-out"]
    day: int | None = None
    column: str | None = None
    lists: Sequence[str] = ()
    stands_for: float = 1.0  # this many addresses, if it is of a sample


class GoodCompany(NamedTuple):
    """A company with enough pages on topic to speak for its others."""

    company: Company
    on_topic: list[int]
    others: list[int]
    share: float  # of its pages, which are on topic
    is_dated: bool


def good_companies(site: Sequence[Member]) -> Iterator[GoodCompany]:
    """Yield the companies on one site that may speak for some of their pages, the smallest first."""
    companies: defaultdict[Company, list[Member]] = defaultdict(list)
    for member in site:
        for company in _companies_of(member):
            companies[company].append(member)
    site_size = _size(site)
    for company, members in sorted(companies.items(), key=lambda each: (len(each[1]), each[0])):
        on_topic, others = ([each.id for each in members if each.state == side] for side in ("on", "off"))
        is_whole_site = company.kind != "list" and _size(members) > MAX_SITE_SHARE * site_size
        if len(on_topic) < MIN_ON_TOPIC or not others or is_whole_site:
            continue
        if (
            share := len(on_topic) / sum(WEIGHTS[each.state] * each.stands_for for each in members)
        ) >= MANUAL.share:
            fetched = len(on_topic) + len(others)
            is_dated = (
                len({member.day for member in members if member.day}) >= NEWS_SHARE * fetched
                or sum(bool(member.lists) for member in members) >= NEWS_SHARE * fetched
            )
            yield GoodCompany(company, on_topic, others, share, is_dated)


def _size(members: Sequence[Member]) -> float:
    return sum(member.stands_for for member in members)


def _companies_of(member: Member) -> Iterator[Company]:
    yield from (Company("list", url) for url in member.lists)
    if member.column:
        yield Company("column", member.column)
    path = "/"
    for folder in pattern_of(member.url).split("/")[1:-1][:MAX_FOLDER_DEPTH]:
        yield Company("folder", path := f"{path}{folder}/")


class Admission:
    """The test of whether a page belongs with the pages on topic in a good company."""

    def __init__(self, good: GoodCompany, on_topic: Sequence[Evidence], profile: Profile) -> None:
        self._share, self._profile = good.share, profile
        notices = sum(page.is_notice for page in on_topic)
        is_news = good.company.kind != "folder" or good.is_dated or notices >= NEWS_SHARE * len(on_topic)
        self._needs = NEWS if is_news else MANUAL
        vectors = list(map(self._vector, on_topic))
        groups = Groups(np.concatenate([ids for ids, _ in vectors]))
        self._ids = groups.keys
        self._sums = np.append(groups.reduced(np.concatenate([values for _, values in vectors])), 0)
        median = sorted(map(self._likeness, vectors))[len(vectors) // 2]
        self._typical = median - 1  # less its cosine to itself

    def admits(self, page: Evidence) -> bool:
        """Return whether a page's words are like the others'. A short notice has too few to show it, and need not."""
        if page.is_notice and page.brevity == 1 and self._share >= NEWS.share:
            return True
        is_alike = self._likeness(self._vector(page)) >= self._needs.likeness * self._typical > NO_LIKENESS
        return is_alike and self._share >= self._needs.share

    def _vector(self, page: Evidence) -> tuple[TermIds, Floats]:
        model, ids = self._profile.get(page.language), page.terms["id"]
        values = page.terms["weight"].astype(float) * (model.idfs(ids) if model else 1.0)
        return ids, values / np.linalg.norm(values)

    def _likeness(self, vector: tuple[TermIds, Floats]) -> float:
        ids, values = vector
        return float(values @ self._sums[places_in(self._ids, ids)])
