"""Which lists a page belongs to, and the lists that the owner keeps whole.

Here a list is known by the page that shows it, which outlasts the recipe by which it is walked.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlalchemy import and_, case, exists, or_, select, update

from longline.messages import Message
from longline.model import Decision, Outcome, PageKind, Verdict
from longline.store.evidence import UNJUDGED
from longline.store.note_names import KEPT_LISTS
from longline.store.notes import Notes
from longline.store.page_rows import PageRow
from longline.store.pages import PAGE_ROWS
from longline.store.schema import contents, evidence, list_items, list_pages, lists, marks, pages
from longline.store.sql import Tables, among_ids

MAX_STEPS = 5  # from a page to its item: through an archive, a notice and redirects

_REFERRER = pages.alias("referrer")
# Any link in a notice's text has that notice for its parent, but only a file is attached to it.
IS_FILE = exists().where(contents.c.id == pages.c.id, ~contents.c.card.startswith('["html"')).correlate(pages)
# A feed, or a list with neither dates nor a pager, has no stored items. Its menus' links have no anchor.
_IS_LISTED_BY_REFERRER = and_(
    or_(_REFERRER.c.kind == PageKind.FEED, and_(_REFERRER.c.kind == PageKind.LIST, pages.c.anchor != "")),
    ~exists().where(list_pages.c.id == _REFERRER.c.id).correlate(_REFERRER),
)
_STEPS = (
    select(pages.c.id, case((_IS_LISTED_BY_REFERRER, _REFERRER.c.id)))
    .add_columns(
        case(
            (pages.c.container != pages.c.id, pages.c.container),
            (_REFERRER.c.redirect == pages.c.id, _REFERRER.c.id),
            (and_(pages.c.parent.is_not(None), IS_FILE), pages.c.parent),
        )
    )
    .outerjoin_from(pages, _REFERRER, _REFERRER.c.id == pages.c.referrer)
    .where(among_ids(pages.c.id))
)
_LISTS_OF_ITEMS = (
    select(list_items.c.page, lists.c.page)
    .join_from(list_items, lists, lists.c.id == list_items.c.list)
    .where(among_ids(list_items.c.page))
)


class HeldBack(NamedTuple):
    """The pages that were not fetched, by how they are tied to some lists."""

    members: list[PageRow]  # items, and pages of the lists' data
    in_items: list[PageRow]  # the links in the items' texts
    in_lists: list[PageRow]  # any link on the lists' pages


class ListMembers(Tables):
    """The members of a topic's lists: their items, where those redirect to, and the files attached to them."""

    def lists_of(self, ids: Collection[int]) -> dict[int, set[int]]:
        """Return the lists of each of these pages that is a member of any."""
        found: defaultdict[int, set[int]] = defaultdict(set)
        stands_for = {page: [page] for page in ids}
        for _ in range(MAX_STEPS):
            if not stands_for:
                break
            steps = self._for_ids(_STEPS, stands_for)
            listed = [(page, shown_on) for page, shown_on, _ in steps if shown_on]
            for item, shown_on in (*self._for_ids(_LISTS_OF_ITEMS, stands_for), *listed):
                for page in stands_for[item]:
                    found[page].add(shown_on)
            onward: defaultdict[int, list[int]] = defaultdict(list)
            for page, _, holder in steps:
                if holder:
                    onward[holder] += stands_for[page]
            stands_for = onward
        return dict(found)

    def of_seeds(self, ids: Collection[int]) -> set[int]:
        """Return those of these pages that are members of a list that the owner gave as a seed or a recipe."""
        seeded = self.seeded() if ids else set()
        return {page for page, own in self.lists_of(ids).items() if own & seeded}

    def seeded(self) -> set[int]:
        """Return the pages whose lists the owner has named."""
        seeds = select(pages.c.id).where(pages.c.topic == self._topic, pages.c.depth == 0)
        written = select(lists.c.page).where(lists.c.topic == self._topic, lists.c.method == "written")
        return set(self._connection.scalars(seeds.union(written)))

    def seeded_hosts(self) -> set[str]:
        """Return the hosts on which the items of the owner's named lists lie."""
        chosen = select(lists.c.id).where(self._among(lists.c.page, self.seeded()))
        hosts = select(pages.c.host).join(list_items, list_items.c.page == pages.c.id).distinct()
        return set(self._connection.scalars(hosts.where(list_items.c.list.in_(chosen))))

    def held_back(self, shown_on: Collection[int]) -> HeldBack:
        """Return the links in and around the lists on these pages that were too unpromising to fetch."""
        chosen = select(lists.c.id).where(self._among(lists.c.page, shown_on))
        items = select(list_items.c.page).where(list_items.c.list.in_(chosen))
        own_pages = select(list_pages.c.id).where(list_pages.c.list.in_(chosen))
        targets = select(_REFERRER.c.redirect).where(_REFERRER.c.id.in_(items))
        listed = exists().where(
            _REFERRER.c.id == pages.c.referrer, self._among(_REFERRER.c.id, shown_on), _IS_LISTED_BY_REFERRER
        )
        conditions = (
            or_(pages.c.id.in_(items), pages.c.id.in_(own_pages), pages.c.id.in_(targets), listed),
            pages.c.parent.in_(items),
            pages.c.referrer.in_(own_pages),
        )
        held = PAGE_ROWS.where(pages.c.topic == self._topic, pages.c.outcome == Outcome.UNPROMISING)
        return HeldBack(
            *(list(map(PageRow._make, self._connection.execute(held.where(each)))) for each in conditions)
        )

    def kept(self) -> dict[int, str]:
        """Return the URLs of the lists that are kept whole."""
        return dict(Notes(self._connection, self._topic).get(KEPT_LISTS) or ())

    def set_kept(self, kept: Mapping[int, str]) -> None:
        """Store the lists that are kept whole. The caller has their members judged again."""
        Notes(self._connection, self._topic).set(KEPT_LISTS, list(kept.items()))

    def with_kept_lists(self, verdicts: Mapping[int, Verdict]) -> Mapping[int, Verdict]:
        """Return the verdicts, with the members of kept lists kept unless they are marked off topic."""
        off_topic = {page for page, each in verdicts.items() if each.decision.outcome is Outcome.OFF_TOPIC}
        if not (off_topic and (kept := self.kept())):
            return verdicts
        marked = self._connection.scalars(select(marks.c.id).where(self._among(marks.c.id, off_topic)))
        changed = dict(verdicts)
        for page, own in self.lists_of(off_topic.difference(marked)).items():
            if keeping := own & kept.keys():
                reason = Message(
                    "verdict-kept-list", "the owner keeps the whole list at {url}", url=kept[min(keeping)]
                )
                changed[page] = verdicts[page]._replace(decision=Decision(Outcome.KEPT, reason))
        return changed

    def note_new_items(self, ids: Collection[int]) -> None:
        """Have pages that are stored already judged again, since the list that they have joined may be kept."""
        if ids and self.kept():
            self._connection.execute(
                update(evidence).where(self._among(evidence.c.id, ids)).values(version=UNJUDGED)
            )
