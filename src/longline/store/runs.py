"""Crawl runs: their page budgets, and what each saw."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, Select, case, cast, delete, exists, func, insert, select, update

from longline.model import SHOWN, Outcome
from longline.store.budgets import SPENT
from longline.store.holders import IS_OPEN, Holders
from longline.store.schema import holders, pages, runs, visits
from longline.store.sql import Tables

REPORTS_KEPT = 50  # runs of a topic whose visits are kept


class RunVisit(NamedTuple):
    """One page that a run dealt with, and whether it counted against the budget."""

    at: float
    host: str
    outcome: str
    counted: bool


class Run(NamedTuple):
    """One run's times, and how much of its page budget it has spent."""

    id: int
    started_at: float
    ended_at: float | None
    spent: int


class Orders(NamedTuple):
    """What the coordinator of a run on a cluster tells its fetchers. The schema describes the columns."""

    crawlers: int = 1
    wanted_until: float = 0.0
    waiting: int = 0


# A page's present verdict stands in place of the one that it had at its visit.
_OUTCOME = case((visits.c.outcome.in_(SHOWN), pages.c.outcome), else_=visits.c.outcome)
_VISITED = visits.join(pages, pages.c.id == visits.c.page)


class Runs(Tables):
    """A topic's runs and their visits."""

    def start(self, budget: int, now: float) -> int:
        """Add a run with a page budget, and return its id."""
        statement = insert(runs).values(topic=self._topic, started_at=now, budget=budget, spent=0)
        return int(self._connection.scalars(statement.returning(runs.c.id)).one())

    def observe(self, run: int, ended: Sequence[tuple[int, Outcome, bool]], now: float) -> None:
        """Note each page's outcome, and whether it counts against the run's budget."""
        if rows := [{"run": run, "page": p, "at": now, "outcome": o, "counted": c} for p, o, c in ended]:
            self._connection.execute(insert(visits), rows)

    def set_orders(self, run: int, orders: Orders) -> None:
        self._update(runs, {run: orders._asdict()})

    def orders(self, run: int) -> Orders:
        query = select(*(runs.c[name] for name in Orders._fields)).where(runs.c.id == run)
        return Orders._make(self._connection.execute(query).one())

    def end(self, run: int, now: float) -> None:
        """Note that a run has ended, and delete ended holders and the runs that are too old to be reported on."""
        Holders(self._connection, self._topic).end_lapsed(now)
        ended_holders = delete(holders).where(holders.c.topic == self._topic, ~IS_OPEN)
        for of_run, spent in self._connection.execute(
            ended_holders.returning(holders.c.run, holders.c.spent)
        ).all():
            self._connection.execute(
                update(runs).where(runs.c.id == of_run).values(spent=runs.c.spent + spent)
            )
        self._update(runs, {run: {"ended_at": now}})
        if expired := [each.id for each in self.with_visits()[REPORTS_KEPT:]]:
            self._connection.execute(delete(visits).where(self._among(visits.c.run, expired)))
            ended = runs.c.topic == self._topic, runs.c.id <= max(expired), runs.c.ended_at.is_not(None)
            self._connection.execute(delete(runs).where(*ended))

    def get(self, run: int) -> Run:
        return Run._make(self._connection.execute(self._newest_first().where(runs.c.id == run)).one())

    def set_budget(self, run: int, budget: int) -> None:
        self._update(runs, {run: {"budget": budget}})

    def latest(self) -> Run | None:
        row = self._connection.execute(self._newest_first().limit(1)).first()
        return Run._make(row) if row else None

    def with_visits(self) -> list[Run]:
        """Return the runs that visited any page, newest first."""
        query = self._newest_first().where(exists().where(visits.c.run == runs.c.id))
        return list(map(Run._make, self._connection.execute(query)))

    def _newest_first(self) -> Select[*tuple[Any, ...]]:
        query = select(runs.c.id, runs.c.started_at, runs.c.ended_at, cast(SPENT, BigInteger))
        return query.where(runs.c.topic == self._topic).order_by(runs.c.id.desc())

    def visits(self, run: int) -> list[RunVisit]:
        """Return a run's visits in order, each with its page's present verdict in place of the old one."""
        query = select(visits.c.at, pages.c.host, _OUTCOME, visits.c.counted).select_from(_VISITED)
        rows = self._connection.execute(query.where(visits.c.run == run).order_by(visits.c.id))
        return list(map(RunVisit._make, rows))

    def outcomes(self, run: int) -> Counter[Outcome]:
        """Count a run's `visits` by outcome."""
        seen = select(_OUTCOME.label("outcome")).select_from(_VISITED).where(visits.c.run == run).subquery()
        rows = self._connection.execute(select(seen.c.outcome, func.count()).group_by(seen.c.outcome))
        return Counter({Outcome(outcome): count for outcome, count in rows})

    def is_crawling(self, now: float) -> bool:
        """Return whether any of the topic's runs has a fetcher at work."""
        return bool(Holders(self._connection, self._topic).live(now))
