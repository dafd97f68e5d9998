"""The hosts that have pages waiting, each with the priority of its best one."""

from collections.abc import Collection, Iterable

from sqlalchemy import Select, bindparam, case, delete, exists, func, or_, select, true

from longline.store.schema import hosts, inbox, pages, postponed, queues
from longline.store.sql import Tables

_BEST = select(func.max(pages.c.priority)).where(
    pages.c.topic == bindparam("topic"), pages.c.host == bindparam("host"), pages.c.waiting == true()
)


class Queues(Tables):
    """A topic's queues. One may be listed a while longer than it has pages, but never less long."""

    def enter(self, waiting: Iterable[tuple[str, float]]) -> None:
        """List the hosts of newly waiting pages, or raise their best priority."""
        best: dict[str, float] = {}
        for host, rank in waiting:
            best[host] = max(rank, best.get(host, rank))
        if later := self._postponed:
            later.queued += best.items()
        else:
            self._raise(best)

    def _raise(self, best: dict[str, float]) -> None:
        if best:
            statement = self._insert(queues)
            higher = case(
                (statement.excluded.best > queues.c.best, statement.excluded.best), else_=queues.c.best
            )
            self._connection.execute(
                statement.on_conflict_do_update(index_elements=["topic", "host"], set_={"best": higher}),
                [{"topic": self._topic, "host": host, "best": best[host]} for host in sorted(best)],
            )

    def best_at(self, host: str) -> float | None:
        """Return the highest priority among a host's waiting pages, or None if it has none."""
        best: float | None = self._connection.scalar(_BEST, {"topic": self._topic, "host": host})
        return best

    def review(self, chosen: Collection[str]) -> None:
        """Bring these hosts' best priorities up to date, and drop those that have no page waiting."""
        for host in sorted(chosen):
            # Deleted first, so that a page which is committed meanwhile is either seen here or entered later.
            self._connection.execute(
                delete(queues).where(queues.c.topic == self._topic, queues.c.host == host)
            )
            self._raise({} if (best := self.best_at(host)) is None else {host: best})

    def best_hosts(
        self, limit: int, apart_from: Collection[str], partners: Collection[str] = ()
    ) -> list[str]:
        """Return the hosts whose best waiting pages have the highest priority, but none that `partners` hold."""
        query = self._hosts(apart_from)
        if partners:
            query = query.where(
                ~exists().where(hosts.c.host == queues.c.host, self._among(hosts.c.holder, partners))
            )
        return list(self._connection.scalars(query.order_by(queues.c.best.desc()).limit(limit)))

    def count(self, limit: int) -> int:
        """Count the hosts that have pages waiting, up to a limit."""
        some = self._hosts(()).limit(limit).subquery()
        return self._connection.scalar(select(func.count()).select_from(some)) or 0

    def is_work_left(self, apart_from: Collection[str]) -> bool:
        """Return whether any other host has a page waiting, or one may be on its way to a queue."""
        # One statement, or a link could pass from one table to the next unseen.
        on_the_way = (exists().where(table.c.topic == self._topic) for table in (inbox, postponed))
        return bool(self._connection.scalar(select(or_(self._hosts(apart_from).exists(), *on_the_way))))

    def _hosts(self, apart_from: Collection[str]) -> Select[str]:
        return select(queues.c.host).where(
            queues.c.topic == self._topic, ~self._among(queues.c.host, apart_from)
        )
