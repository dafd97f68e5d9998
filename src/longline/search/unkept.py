"""The search of a topic's unkept pages, which have an index of their own.

That index may lag, so each match is put to the store and to the settings before it counts for anything.
"""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from longline.errors import DamagedIndexError
from longline.index import fields
from longline.index.clauses import Clause, Group, PageIds, Tokens, Worth
from longline.index.protocol import DAMAGED, Snapshot
from longline.model import FieldKind
from longline.runtime import Topic
from longline.search.deadline import Checkpoint, no_deadline
from longline.search.matching import term_scores
from longline.search.query import Query
from longline.search.ranking import BoostedSignals
from longline.search.topic_search import TopicSearch
from longline.settings.topic import RankingSettings
from longline.store.note_names import UNKEPT_INDEXED
from longline.store.topic import Transaction
from longline.store.unkept import UnkeptPage
from longline.text.han import is_han

if TYPE_CHECKING:
    from longline.focus.scope import Scope

# A reader sees the public pages from the seeds, the owner those that are private too, and a review every one.
Audience = Literal["reader", "owner", "review"]

IS_PUBLIC = Tokens(fields.TAGS, ("is_public",))
FROM_SEEDS = Tokens(fields.TAGS, ("from_seeds",))  # on a seed's site, or a member of a seed's list
_SEEN_BY: dict[Audience, list[Clause]] = {
    "reader": [FROM_SEEDS, IS_PUBLIC],
    "owner": [FROM_SEEDS],
    "review": [],
}


def url_rules_of(topic: Topic) -> "Scope":
    """Return a topic's URL rules. Most searches need none, so they are loaded late."""
    from longline.focus.scope import Scope

    return Scope(topic.settings)


def shows_unkept(topic: Topic, tx: Transaction, audience: Audience) -> bool:
    """Return whether a topic has unkept pages in an index, and its settings let an audience see them."""
    is_allowed = audience == "review" or topic.settings.focus.show_unkept
    return is_allowed and bool((tx.notes.get(UNKEPT_INDEXED) or (None, 0))[1])


def is_findable(topic: Topic, tx: Transaction, page: int, audience: Audience) -> bool:
    """Return whether a search could give an audience this page, kept or not."""
    if tx.documents.signals([page]):
        return True
    if not (shows_unkept(topic, tx, audience) and topic.unkept_index.snapshot()):
        return False
    search = UnkeptSearch(topic, tx, "", audience)
    return bool(
        search.boosted_signals(search.index.best(Group([PageIds([page]), *search.query.required]), 1))
    )


def _as_indexed(term: Tokens) -> Tokens:
    """Return the clause that finds a term in an unkept page, whose body's own field has only dictionary words."""
    is_dictionary_word = len(token := term.tokens[0]) > 1 and is_han(token)
    return replace(term, field=fields.TEXT) if term.field == "body" and not is_dictionary_word else term


class UnkeptSearch(TopicSearch):
    """One query against the unkept pages of one topic that an audience may see."""

    def __init__(
        self,
        topic: Topic,
        tx: Transaction,
        text: str,
        audience: Audience,
        checkpoint: Checkpoint = no_deadline,
        others_fields: Collection[tuple[str, FieldKind]] = (),
    ) -> None:
        self._audience: Audience = audience
        self._checked: set[int] = set()
        self._allowed: dict[int, BoostedSignals] = {}
        super().__init__(topic, tx, text, checkpoint, others_fields)

    def _open_index(self) -> Snapshot:
        if index := self.topic.unkept_index.snapshot():
            return index
        raise DamagedIndexError(DAMAGED)

    def _ranking(self) -> RankingSettings:
        return super()._ranking().model_copy(update={"model": "bm25"})

    def _scoring(self) -> list[Clause]:
        """Score each term by its rarity among the kept pages. Its own index's figures would tell of private ones."""
        terms = (each for each in term_scores(self.query, self._weights) if len(each.tokens) == 1)
        fixed = (each for each in self.query.bonuses if isinstance(each, Worth))
        return [
            *(Worth(_as_indexed(each), each.boost * self.rarities[each.tokens[0]]) for each in terms),
            *fixed,
        ]

    def parse(self, text: str) -> Query:
        query = super().parse(text)
        query.required += _SEEN_BY[self._audience]
        return query

    def matches(self, partial: bool) -> Clause | None:
        """Return the clause for the matches. A loose one needs a whole word or the meaning, not only characters."""
        if not ((matches := super().matches(partial)) and partial):
            return matches
        near = PageIds(self.meaning.neighbours if self.meaning else ())
        return Group([Group(any_of=[*self.query.words, near])], any_of=[matches])

    def boosted_signals(self, pages: Collection[int]) -> dict[int, BoostedSignals]:
        if unchecked := set(pages) - self._checked:
            self._checked |= unchecked
            self._allowed |= {
                page: (each.signals, 1 + sum(self._boosts(each.signals)))
                for page, each in self.tx.unkept.among(unchecked).items()
                if self._may_show(each)
            }
        return self._allowed

    @cached_property
    def _url_rules(self) -> "Scope":
        return url_rules_of(self.topic)

    def _may_show(self, page: UnkeptPage) -> bool:
        """Return whether the audience may see a page. Its verdict may not have caught up with the settings."""
        if self._audience == "reader" and not page.is_public:
            return False
        return not (
            self._url_rules.exclusion(page.url)
            or self._url_rules.reach_refusal(page.url.partition("!/")[0], page.is_seed)
        )
