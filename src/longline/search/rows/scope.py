"""What the searches of one topic's documents, tables and records share for one query."""

from collections.abc import Sequence

from longline.errors import DamagedIndexError
from longline.index import fields
from longline.index.clauses import Clause, CopyGroups, Group, PageIds
from longline.index.protocol import DAMAGED, Snapshot
from longline.runtime import Topic
from longline.search.deadline import Checkpoint
from longline.search.entries import HAS_COPIES, has_tables
from longline.search.filters import ARRIVED_AFTER, Filters
from longline.search.query import ClauseMaker, Query, holds, parse
from longline.search.rows.conditions import Headers
from longline.search.syntax import Part
from longline.store.topic import Transaction
from longline.text.tokens import prepare, token_run
from longline.text.vocabulary import vocabulary_of


class Scope:
    """A query's text with the topic's indexes, operators and headers."""

    def __init__(
        self,
        topic: Topic,
        tx: Transaction,
        documents: Snapshot,
        filters: Filters,
        text: str,
        checkpoint: Checkpoint,
    ) -> None:
        self.topic = topic
        self.tx = tx
        self.documents = documents
        self.filters = filters
        self.checkpoint = checkpoint
        self.rows = _row_index_of(topic) if has_tables(documents) else None
        self.headers = Headers(self.rows, tx.own_fields.columns, filters, topic.today().toordinal())
        filters.add_headers(self.headers.operators_in(text))
        self.text = text
        self.words: Sequence[Clause] = ()  # of which a document with a matching row has some

    def parse(self, clause: ClauseMaker | None = None, text: str | None = None) -> Query:
        """Parse the query or another text, with `clause` for its operators. By default they are on documents."""
        text = self.text if text is None else text
        return parse(text, vocabulary_of(self.topic.settings), self.filters, clause or self._on_documents)

    def _on_documents(self, part: Part) -> Clause | None:
        """Return an operator's clause. A header finds the documents that have such a row, or say so in words."""
        if self.filters.knows(part.operator):
            clause = self.filters.clause(part)
            return self._without_reposts(clause) if clause and part.operator == ARRIVED_AFTER else clause
        self.checkpoint()
        pages = set(self.rows.columns(self.headers.on_rows(part), [fields.GROUP])[0]) if self.rows else set()
        records = self.headers.on_records(part)
        # The colon in 通知：封航 is only a colon, though some table has a column 通知单号.
        if not (pages or self.headers.is_whole(part.operator) or self.documents.count(records).total):
            return None
        return Group(
            any_of=[PageIds(pages), records, holds(token_run(prepare(f"{part.operator}:{part.text}")))]
        )

    def _without_reposts(self, news: Clause) -> Clause:
        """Narrow a clause for recent arrivals to those that have no copy among the other documents."""
        [groups] = self.documents.columns(Group([news, HAS_COPIES]), [fields.GROUP])
        if not groups:
            return news
        [older] = self.documents.columns(Group([CopyGroups(set(groups))], none_of=[news]), [fields.GROUP])
        return Group([news], none_of=[CopyGroups(set(older))]) if older else news


def _row_index_of(topic: Topic) -> Snapshot:
    if index := topic.row_index.snapshot():
        return index
    raise DamagedIndexError(DAMAGED)
