"""The facts of the documents that are rules or repeal one, and the standing that follows for each."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from sqlalchemy import delete, exists, or_, select

from longline.model import HIDDEN, SHOWN, Archived
from longline.store.note_names import RULES
from longline.store.notes import Notes
from longline.store.schema import documents, pages, rule_facts
from longline.store.sql import Tables, among_ids

_STANDINGS = select(rule_facts.c.id, rule_facts.c.standing).where(
    among_ids(rule_facts.c.id), rule_facts.c.standing.is_not(None)
)


class RuleRow(NamedTuple):
    """A document's stored facts, with where it was found."""

    id: int
    facts: dict[str, Any]
    url: str
    parent: int | None
    archived: Archived | None


class Rules(Tables):
    """A topic's rules. The note RULES is renewed whenever their standings may be outdated."""

    def replace(self, new: Mapping[int, dict[str, Any] | None]) -> None:
        """Store these documents' facts in place of their old ones. None is a document that has none."""
        rows = [{"id": page, "topic": self._topic, "facts": facts} for page, facts in new.items() if facts]
        self._upsert(rule_facts, rows)
        if self.touch(new):
            lacking = (page for page, facts in new.items() if not facts)
            self._connection.execute(delete(rule_facts).where(self._among(rule_facts.c.id, lacking)))

    def touch(self, ids: Collection[int]) -> bool:
        """Note that documents have changed, and return whether one is a rule or is attached to one."""
        if not ids:
            return False
        parents = select(pages.c.parent).where(self._among(pages.c.id, ids))
        is_affected = or_(self._among(rule_facts.c.id, ids), rule_facts.c.id.in_(parents))
        if found := bool(self._connection.scalar(select(exists().where(is_affected)))):
            Notes(self._connection, self._topic).renew(RULES)
        return found

    def visible(self) -> list[RuleRow]:
        """Return the rules that their sources still show. One that is off topic can still repeal another."""
        query = (
            select(rule_facts.c.id, rule_facts.c.facts)
            .add_columns(pages.c.url, pages.c.parent, documents.c.archived)
            .join(pages, pages.c.id == rule_facts.c.id)
            .join(documents, documents.c.id == rule_facts.c.id)
            .where(rule_facts.c.topic == self._topic, pages.c.presence.not_in(HIDDEN))
            .where(pages.c.outcome.in_(SHOWN))
        )
        return list(map(RuleRow._make, self._connection.execute(query)))

    def attachments(self, notices: Collection[int]) -> dict[int, int]:
        """Return the documents that are attached to these notices, each with its notice."""
        query = select(documents.c.id, pages.c.parent).join(pages, pages.c.id == documents.c.id)
        chosen = documents.c.topic == self._topic, self._among(pages.c.parent, notices)
        return dict(self._connection.execute(query.where(*chosen)).all())

    def standings(self, ids: Collection[int]) -> dict[int, list[Any]]:
        return dict(self._for_ids(_STANDINGS, ids))

    def replace_standings(self, new: Mapping[int, list[Any]]) -> None:
        """Store these standings. Every other goes, since its evidence may quote a document that has gone."""
        query = select(rule_facts.c.id, rule_facts.c.standing).where(rule_facts.c.topic == self._topic)
        stored = self._connection.execute(query)
        self._update(
            rule_facts, {page: {"standing": new.get(page)} for page, old in stored if new.get(page) != old}
        )
