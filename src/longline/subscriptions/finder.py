"""The search for one subscription's news among the documents that are new or have changed."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from operator import attrgetter

from longline.hit_links import HitLinks
from longline.index import fields
from longline.index.clauses import CopyGroups, Group, PageIds
from longline.messages import Message
from longline.model import is_web_page
from longline.runner.batches import ROWS, batches
from longline.search.interpretation import interpret
from longline.search.listing import Listing
from longline.search.matching import full_matches
from longline.search.results import Hit, SearchRequest
from longline.search.rows.source import Statement
from longline.search.syntax import with_filters
from longline.search.topic_search import ROW_WINDOW, TopicSearch
from longline.store.novelties import Novelty
from longline.store.subscriptions import NewItem, Subscription
from longline.subscriptions import wording
from longline.subscriptions.batch import Batch, Revision
from longline.subscriptions.reposts import reposts_among, say_the_same
from longline.subscriptions.row_changes import Difference, RowChange
from longline.text.highlight import Highlighter

MAX_WAITING = 250  # pieces of news for one subscription; older ones are only counted
MAX_ROWS = 5  # that are shown of a new document
MAX_EDITS = 5  # changed sentences that are shown of one document


class NewsFinder:
    """The finder of one subscription's news in a batch. `base` is the site's public address, or ""."""

    def __init__(self, batch: Batch, subscription: Subscription, base: str) -> None:
        self._batch, self._tx = batch, batch.tx
        self._subscription = subscription
        self._links = HitLinks(base)
        request = SearchRequest(subscription.query, filters=tuple(subscription.filters))
        question = interpret([TopicSearch(batch.topic, batch.tx, request.text)], request.query)
        self._text = with_filters(request.filters, question.text)
        self._search = TopicSearch(batch.topic, batch.tx, self._text)
        self._rows = self._search.table_rows
        self._highlighter = Highlighter(self._search.query.runs)
        self._left_out = 0

    def find(self, pages: Collection[int]) -> list[NewItem]:
        """Return the news of some of the batch's pages, the oldest first."""
        batch, subscription = self._batch, self._subscription
        arrived, changed = (
            {page: of[page] for page in pages if page in of and of[page].position > subscription.since}
            for of in (batch.arrivals, batch.changed)
        )
        for page in self._tx.news.known_pages(subscription.id, arrived):  # it has left and come back
            del arrived[page]
        changed = {page: each for page, each in changed.items() if page not in arrived}
        items = [*self._of_arrivals(arrived), *self._untold(list(self._of_changes(changed)))]
        if self._left_out:
            at = min(each.at for each in (*arrived.values(), *changed.values()))
            items.insert(0, NewItem(None, at, wording.overflow(self._left_out)))
        return items

    def _of_arrivals(self, arrived: Mapping[int, Novelty]) -> Iterator[NewItem]:
        pages = self._latest(self._matching(arrived), arrived)
        pages -= reposts_among(self._search, pages, self._batch) if pages else set()
        stored, articles = self._tx.pages.get(pages), self._batch.articles_among(pages)
        rows = self._new_rows(articles, needs_a_cell=True) | self._new_rows(
            pages - articles, needs_a_cell=False
        )
        for hit in self._hits(pages, self._text):
            own, at = rows.get(hit.id, []), arrived[hit.id].at
            found = list(map(wording.row_line, own))
            if hit.id not in articles:
                news = (
                    line for row, line in zip(own, found, strict=True) if self._batch.is_news(hit.id, row)
                )
                yield from (self._item(hit, at, [line]) for line in news)
            elif hit.type == "record" and (edits := self._batch.record_edits(hit.id)):
                yield self._item(hit, at, self._edit_lines(hit, edits))
            elif found or stored[hit.id].parent not in articles:  # else its notice is sent, and leads to it
                more = [wording.more_rows(len(found) - MAX_ROWS)] * (len(found) > MAX_ROWS)
                yield self._item(hit, at, found[:MAX_ROWS] + more, "" if found else str(hit.marked_snippet))

    def _of_changes(self, changed: Mapping[int, Novelty]) -> Iterator[NewItem]:
        matching = self._matching(changed)
        with_rows = self._rows.pages().intersection(changed) if self._rows and changed else set()
        pages = self._latest(matching | with_rows, changed)
        articles = self._batch.articles_among(pages & matching)
        for hit in self._hits(pages, ""):
            revision, at = self._batch.revision_of(hit.id), changed[hit.id].at
            is_about_it = hit.id in articles and self._asks_for(revision.prose)
            if is_about_it and revision.edits:
                yield self._item(hit, at, self._edit_lines(hit, revision.edits))
            for row in self._changed_rows(hit.id, revision, is_about_it):
                yield self._item(hit, at, [wording.row_line(row)])

    def _untold(self, items: list[NewItem]) -> list[NewItem]:
        """Leave out the changes that were told of lately for another page that says the same, such as a repost's original."""
        latest = (
            self._tx.news.after(self._subscription.id, self._subscription.queued - MAX_WAITING)
            if items
            else []
        )
        told = {(each.content["title"], *each.content["lines"]): each.page for each in latest if each.page}
        return [
            each
            for each in items
            if not self._repeats(each.page, told.get((each.content["title"], *each.content["lines"])))
        ]

    def _repeats(self, page: int | None, other: int | None) -> bool:
        """Return whether two pages' equal changes are one. A row says what it is about, but a sentence may not."""
        if page is None or other is None or other == page:
            return False
        documents = [each.document for each in self._tx.documents.outlines([page, other]).values()]
        return bool(self._batch.revision_of(page).rows) or (len(documents) == 2 and say_the_same(*documents))

    def _matching(self, pages: Collection[int]) -> set[int]:
        matches, index = full_matches(self._search.query), self._search.index
        among = (Group([PageIds(some), matches]) for some in batches(list(pages), ROWS))
        return {page for each in among for page in index.columns(each, [fields.ID])[0]}

    def _latest(self, pages: Collection[int], novelties: Mapping[int, Novelty]) -> set[int]:
        """Return as many of the pages as may wait, and count the rest."""
        self._left_out += max(0, len(pages) - MAX_WAITING)
        return set(sorted(pages, key=novelties.__getitem__)[-MAX_WAITING:])

    def _hits(self, pages: Collection[int], text: str) -> list[Hit]:
        """Return the hits that a query gives among some pages, by date, with their copies folded."""
        if not pages:
            return []
        search = TopicSearch(self._batch.topic, self._tx, text)
        search.query.required.append(PageIds(pages))
        listing = Listing([search], SearchRequest(text, len(pages), sort="date:asc"))
        return listing.hits(listing.full())

    def _asks_for(self, prose: str | None) -> bool:
        """Return whether a matching document is wanted as a whole, and not just for a row of its tables."""
        return prose is None or not self._search.query.terms or self._highlighter.snippet(prose).has_match

    def _edit_lines(self, hit: Hit, edits: Sequence[Difference]) -> list[Message]:
        """Say what has changed in a text, and first where the query's words stand."""
        first = sorted(edits, key=lambda each: not self._highlighter.snippet(each.was + each.now).has_match)
        say = wording.cell_change if hit.type == "record" and first[0].header else wording.sentence_change
        more = [wording.more_changes(len(edits) - MAX_EDITS)] * (len(edits) > MAX_EDITS)
        return [*map(say, first[:MAX_EDITS]), *more]

    def _changed_rows(self, page: int, revision: Revision, is_about_it: bool) -> list[RowChange]:
        """Return the changed rows that match. Where only the prose has the query's words, all of them count."""
        if not (self._rows and revision.rows):
            return []
        if is_about_it and not self._rows.matches_among(CopyGroups([page]), needs_a_cell=True):
            return list(revision.rows.values())
        matches = set(self._rows.matches_among(PageIds(revision.rows), needs_a_cell=False))
        return [change for row, change in revision.rows.items() if row in matches]

    def _new_rows(self, pages: Collection[int], needs_a_cell: bool) -> dict[int, list[RowChange]]:
        """Return the new pages' matching rows that hold, each with the row of an earlier edition that it replaces."""
        if not ((rows := self._rows) and pages) or (needs_a_cell and not rows.asks_for_cells):
            return {}
        new = rows.statements(rows.matches_among(CopyGroups(pages), needs_a_cell))
        new = sorted((each for each in new if not each.successor), key=attrgetter("id"))
        replaced: dict[int, Statement] = {}
        for each in sorted(
            rows.statements(rows.first(ROW_WINDOW, None)) if new else (), key=attrgetter("precedence")
        ):
            if each.successor:
                replaced[each.successor.id] = each
        shown = rows.rows([*new, *replaced.values()])
        found: defaultdict[int, list[RowChange]] = defaultdict(list)
        for each in filter(shown.__contains__, new):
            row, earlier = shown[each], shown.get(replaced[each.id]) if each.id in replaced else None
            found[row.id].append(RowChange(row.subject, row.cells, earlier.cells if earlier else None))
        return found

    def _item(self, hit: Hit, at: float, lines: Sequence[Message], snippet: str = "") -> NewItem:
        link = self._links.link_to(hit)
        url = link if is_web_page(link) else hit.url if is_web_page(hit.url) else None
        return NewItem(hit.id, at, wording.content_of(hit, url, lines, snippet, self._subscription.language))
