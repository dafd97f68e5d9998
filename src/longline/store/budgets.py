"""A run's page budget. Each fetcher spends from an allowance of its own, so that commits share no row."""

from typing import NamedTuple

from sqlalchemy import ColumnElement, bindparam, func, select, update

from longline.store.schema import holders, runs
from longline.store.sql import Tables, lock_for_transaction

MAX_BLOCK = 2000  # pages that a fetcher is allowed ahead of its need
BLOCKS_PER_FETCHER = 4  # in what is left, so that blocks shrink towards the end


class Budget(NamedTuple):
    """A run's budget in pages, as one of its fetchers sees it."""

    left: int  # not yet spent by anyone
    unallotted: int  # in no one's allowance; below 0 if the budget has been lowered
    own: int  # not yet spent of its own allowance


def _sum(value: ColumnElement[int], *conditions: ColumnElement[bool]) -> ColumnElement[int]:
    total = select(func.coalesce(func.sum(value), 0)).where(holders.c.run == runs.c.id, *conditions)
    return total.scalar_subquery()


SPENT = runs.c.spent + _sum(holders.c.spent)

_BUDGET = select(
    runs.c.budget - SPENT,
    runs.c.budget - runs.c.spent - _sum(holders.c.allowance),
    _sum(holders.c.allowance - holders.c.spent, holders.c.holder == bindparam("name")),
).where(runs.c.id == bindparam("run"))
_OWN = update(holders).where(holders.c.holder == bindparam("name"))
_SPEND = _OWN.values(spent=holders.c.spent + bindparam("pages"))
_ALLOW = _OWN.values(allowance=holders.c.spent + bindparam("pages"))


class Budgets(Tables):
    """The budgets of a topic's runs."""

    def get(self, run: int, holder: str = "") -> Budget:
        return Budget._make(map(int, self._connection.execute(_BUDGET, {"run": run, "name": holder}).one()))

    def spend(self, holder: str, pages: int) -> None:
        if pages:
            self._connection.execute(_SPEND, {"name": holder, "pages": pages})

    def cover(self, run: int, holder: str, needed: int, seen: Budget, fetchers: int) -> int:
        """Fit a fetcher's allowance to the claims that it would have open, and return how many it covers.

        Others may wait for this until the transaction ends, so call it last.
        """
        if needed > seen.own:
            lock_for_transaction(self._connection, f"budget {run}")
            unallotted = max(0, self.get(run).unallotted)
            block = min(MAX_BLOCK, unallotted // (BLOCKS_PER_FETCHER * fetchers))
            allowed = min(needed + block, seen.own + unallotted)
        else:
            allowed = seen.own if seen.unallotted > 0 else needed  # the others have run out
        if allowed != seen.own:
            self._connection.execute(_ALLOW, {"name": holder, "pages": allowed})
        return min(needed, allowed)
