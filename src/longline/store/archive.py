"""The archive: withdrawn pages and earlier versions, which stay searchable under a label."""

from collections.abc import Collection, Iterable
from datetime import UTC, datetime

from sqlalchemy import Table, select, update

from longline.store.changes import Change
from longline.store.documents import Documents
from longline.store.own_fields import OwnFields
from longline.store.page_rows import PageRow
from longline.store.pages import ANSWERED
from longline.store.rules import Rules
from longline.store.schema import contents, documents, evidence, long_texts, pages, passages, records
from longline.store.sql import Tables, Values
from longline.urls import page_id


class Archive(Tables):
    """The writes that label a document as withdrawn, or keep its earlier version."""

    def keep_versions(self, superseded: Iterable[PageRow], now: float) -> None:
        """Copy each page, as it is now stored, to a URL of its own. Its original is shared, not copied."""
        own_fields = OwnFields(self._connection, self._topic)
        for page in superseded:
            moment = datetime.fromtimestamp(page.fetched_at or now, UTC)
            url = f"{page.url}#version={moment:%Y-%m-%dT%H:%M:%S.%f}"[:-3] + "Z"
            version = page_id(self._topic, url)
            place = {"url": url, "container": page.id, "referrer": page.id, "depth": max(1, page.depth)}
            self._copy(pages, page.id, version, place | ANSWERED | {"waiting": False, "due_at": None})
            own_fields.replace([version], own_fields.of_pages([page.id]))
            self._copy(
                documents, page.id, version, {"archived": "superseded", "archived_at": now, "validity": None}
            )
            for table in (contents, long_texts, passages, evidence, records):
                self._copy(table, page.id, version, {})
            Documents(self._connection, self._topic).log({version: Change.REFRESHED})

    def _copy(self, table: Table, source: int, target: int, changes: Values) -> None:
        rows = self._connection.execute(select(table).where(table.c.id == source)).mappings()
        self._upsert(table, [{**row, "id": target, **changes} for row in rows])

    def withdraw(self, ids: Collection[int], now: float) -> None:
        """Label documents as withdrawn by their source, unless they are archived already."""
        self._label(ids, None, {"archived": "withdrawn", "archived_at": now})

    def reinstate(self, ids: Collection[int]) -> None:
        """Take the "withdrawn" label off documents."""
        self._label(ids, "withdrawn", {"archived": None, "archived_at": None})

    def _label(self, ids: Collection[int], was: str | None, label: Values) -> None:
        """Set `label` on those of the documents whose present label is `was`, and log the change."""
        if ids:
            chosen = self._among(documents.c.id, ids), documents.c.archived.is_not_distinct_from(was)
            labelled = self._connection.scalars(
                update(documents).where(*chosen).values(label).returning(documents.c.id)
            )
            made = dict.fromkeys(labelled, Change.REFRESHED)
            Rules(self._connection, self._topic).touch(made)
            Documents(self._connection, self._topic).log(made)
