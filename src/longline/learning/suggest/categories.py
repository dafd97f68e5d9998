"""Suggesting categories from a topic's own documents, and counting what each would hold."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from random import Random

from longline.index import fields
from longline.index.clauses import SCORE_BITS, Clause, Group, PageIds, Worth
from longline.index.protocol import Snapshot
from longline.learning.suggest import CategorySuggestion, rejection_of_category
from longline.learning.suggest.subject_terms import SampledDocument
from longline.learning.suggest.subjects import Subject, find_subjects
from longline.messages import Message
from longline.runner.batches import DOCUMENTS, batches
from longline.runtime import Topic
from longline.search.entries import EntryMaker, is_front_page
from longline.search.query import holds
from longline.search.topic_search import snapshot_of
from longline.store.indexable import Indexable
from longline.store.topic import Transaction
from longline.text.tokens import prepare, token_run

SAMPLE = 2000  # documents in which subjects are looked for
# Counting reads the documents that may belong to a category. Past either limit, the counts are estimates.
MAX_COUNTED = 20_000
MAX_COUNTED_CHARACTERS = 60_000_000
NEIGHBOURS = 16  # documents read in a row, since records that were added together share a block
EXAMPLES = 3
MAX_TITLE_LENGTH = 120


def suggest_categories(topic: Topic, limit: int) -> list[CategorySuggestion]:
    """Return the categories that would best divide a topic, but for those that it has or has rejected."""
    index = snapshot_of(topic)
    with topic.store.read() as tx:
        kept, rejected = tx.documents.ids(only_kept=True), tx.rejections.all()
        sample = _sample(tx, kept)
        named_by_rules = dict.fromkeys(filter(None, (rule.category for rule in topic.settings.rules)), ())
        existing = {**named_by_rules, **topic.settings.categories}
        # A rejected subject still takes its documents, or it would come back under another of its words.
        fresh = (
            subject
            for subject in find_subjects(sample, existing, partial(_mentions, index, sample.keys()))
            if rejection_of_category(subject.name) not in rejected
        )
        subjects = list(islice(fresh, limit))
        tallies = _count(topic, index, tx, kept, subjects)
    return [
        CategorySuggestion(
            subject.name,
            _reason(subject),
            subject.words,
            tally.count,
            tally.is_exact,
            _examples(subject, sample, tally.members),
        )
        for subject, tally in zip(subjects, tallies, strict=True)
        if tally.count
    ]


def _reason(subject: Subject) -> Message:
    if subject.is_column:
        return Message("suggestion-column", "a column, list or folder has this name")
    return Message("suggestion-subject", "it is a recurring subject")


def _holding(words: Collection[str]) -> Clause:
    return Group(any_of=[holds(token_run(prepare(word))) for word in words])


def _mentions(index: Snapshot, pages: Collection[int], words: Sequence[str]) -> dict[str, frozenset[int]]:
    """Return which of the pages have each word. One search serves many words, as each scores its own bit."""
    found = {}
    for some in batches(words, SCORE_BITS):
        bits = [Worth(_holding([word]), 2**bit) for bit, word in enumerate(some)]
        scores = index.best(Group([PageIds(pages)], any_of=bits), len(pages))
        for bit, word in enumerate(some):
            found[word] = frozenset(page for page, score in scores.items() if int(score) >> bit & 1)
    return found


def _matches(index: Snapshot, clause: Clause) -> list[int]:
    return index.columns(clause, [fields.ID])[0]


def _in_fair_order(tx: Transaction, ids: Sequence[int]) -> Iterator[Indexable]:
    """Yield documents in an order of which any beginning is a fair sample, and always the same one."""
    Random(0).shuffle(starts := list(range(0, len(ids), NEIGHBOURS)))
    for some in batches(starts, NEIGHBOURS):
        yield from tx.documents.indexable([page for at in some for page in ids[at : at + NEIGHBOURS]])


def _sample(tx: Transaction, kept: Sequence[int]) -> dict[int, SampledDocument]:
    """Return a sample of the documents, without copies, lists and front pages."""
    by_group = {
        each.group: (each.id, each.words)
        for each in islice(_in_fair_order(tx, kept), SAMPLE)
        if not (each.is_list or (is_front_page(each.url) and not each.day))
    }
    sample = {}
    for words in map(dict, batches(sorted(by_group.values()), DOCUMENTS)):
        list_names = _list_names(tx, words)
        for page, each in sorted(tx.documents.outlines(words).items()):
            sample[page] = SampledDocument.of(each.url, each.document, words[page], list_names.get(page, ""))
    return sample


def _list_names(tx: Transaction, pages: Collection[int]) -> dict[int, str]:
    """Return the name of a list that each of these pages is an item of. A front page's title is its site's name."""
    lists = tx.list_members.lists_of(pages)
    names = {
        page: each.document.section or ("" if is_front_page(each.url) else each.document.title)
        for page, each in tx.documents.outlines(set[int]().union(*lists.values())).items()
    }
    return {page: max(names.get(each, "") for each in own) for page, own in lists.items() if own}


@dataclass(slots=True)
class _Tally:
    """The documents found so far to be in one category."""

    possible: set[int]  # those that have any of its words anywhere, according to the index
    read: int = 0
    members: set[int] = field(default_factory=set)
    groups: set[int] = field(default_factory=set)

    @property
    def is_exact(self) -> bool:
        return self.read == len(self.possible)

    @property
    def count(self) -> int:
        return round(len(self.groups) * len(self.possible) / max(1, self.read))


def _count(
    topic: Topic, index: Snapshot, tx: Transaction, kept: Sequence[int], subjects: Sequence[Subject]
) -> list[_Tally]:
    """Put documents to each subject by the rule that the index would use, were it a category."""
    tallies, tests_of = [], defaultdict(list)
    for subject in subjects:
        settings = topic.settings.model_copy(update={"categories": {subject.name: subject.words}})
        maker = EntryMaker(replace(topic, settings=settings), index.schema)
        possible = set(_matches(index, _holding([subject.name, *subject.words]))).intersection(kept)
        tallies.append(tally := _Tally(possible))
        for page in possible:
            tests_of[page].append((maker, tally))
    characters = 0
    for each in islice(_in_fair_order(tx, [page for page in kept if page in tests_of]), MAX_COUNTED):
        for maker, tally in tests_of[each.id]:
            tally.read += 1
            if any(maker.categories_of(each.analysis)):
                tally.members.add(each.id)
                tally.groups.add(each.group)
        if (characters := characters + len(each.analysis["body"].tokens)) > MAX_COUNTED_CHARACTERS:
            break
    return tallies


def _examples(subject: Subject, sample: Mapping[int, SampledDocument], members: Collection[int]) -> list[str]:
    """Return the titles of the most typical documents that the category would have."""
    pages = [page for page in subject.typical if page in members] or subject.typical
    titles = (sample[page].title[:MAX_TITLE_LENGTH] for page in pages)
    return [title for title in dict.fromkeys(titles) if any(map(str.isalpha, title))][:EXAMPLES]
