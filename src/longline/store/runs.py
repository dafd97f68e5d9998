"""Crawl runs and their page budgets."""

from typing import NamedTuple

from sqlalchemy import insert, select, update

from longline.store.holders import is_dead
from longline.store.schema import hosts, runs
from longline.store.sql import Tables


class Run(NamedTuple):
    id: int
    started_at: float
    ended_at: float | None
    spent: int


class Runs(Tables):
    def start(self, budget: int, now: float) -> int:
        statement = insert(runs).values(topic=self._topic, started_at=now, budget=budget, spent=0)
        return int(self._connection.scalars(statement.returning(runs.c.id)).one())

    def spend(self, run: int, pages: int) -> int:
        """Count fetched pages against the run's budget, and say how much of it is left."""
        statement = update(runs).where(runs.c.id == run).values(spent=runs.c.spent + pages)
        return int(self._connection.scalars(statement.returning(runs.c.budget - runs.c.spent)).one())

    def end(self, run: int, now: float) -> None:
        self._update(runs, {run: {"ended_at": now}})

    def latest(self) -> Run | None:
        query = select(*(runs.c[name] for name in Run._fields)).where(runs.c.topic == self._topic)
        row = self._connection.execute(query.order_by(runs.c.id.desc()).limit(1)).first()
        return Run._make(row) if row else None

    def is_crawling(self, now: float) -> bool:
        query = select(hosts.c.holder).distinct().join(runs, runs.c.id == hosts.c.run)
        holders = self._connection.scalars(
            query.where(runs.c.topic == self._topic, hosts.c.lease_until > now)
        )
        return not all(map(is_dead, holders))
