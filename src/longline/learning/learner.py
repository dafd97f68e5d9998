"""The learner, which publishes the topic model that every fetcher follows. A topic has one at a time."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from longline.digest import analyse_document
from longline.errors import ModelError
from longline.focus.evidence import Evidence
from longline.focus.judge import Judge, TopicModel
from longline.focus.training import MAX_MARKS, Example, learn
from longline.learning import model_store
from longline.learning.boosts import changed_boosts
from longline.learning.companies import kept_for_company
from longline.learning.gists import embed_examples, embed_keywords, example_gists, judging_model, stored_gists
from longline.learning.meaning_store import publish_meaning
from longline.learning.record_verdicts import rejudge_outdated_records
from longline.learning.steering import Steering
from longline.learning.verdicts import reexamine, rejudge
from longline.learning.window import MAX_PAGES, load_window
from longline.runner.control import Control, Progress
from longline.runtime import Topic
from longline.stages import VERDICT
from longline.store.evidence import UNJUDGED
from longline.store.packing import unpack, unpack_document
from longline.store.topic import Transaction
from longline.urls import fingerprint

# A fit sees a bounded sample: the pages richest in keywords, the latest marks, and a fair draw of the rest.
SAMPLE_SIZE = 1200
RICHEST = 400

# Work is due when the topic has grown by a share, so its total cost stays in proportion to the crawl's.
RESCORE_GROWTH = 0.08
RELEARN_GROWTH = 0.3
FINAL_GROWTH = 0.05  # a large topic keeps its profile after a run that added less
SMALL_TOPIC = 5000  # pages; a topic up to this size relearns after any run that changed it
REJUDGE_PER_STEP = 2000  # pages, so that one step does not hold up a crawl
IDLE_SECONDS = 10.0  # a slow crawl is steered this often
REST_PER_STEP = 20  # or after this many times a step's duration, so that steering takes little of its time

_LEARNED_FROM = "learned-from"


class _Basis(NamedTuple):
    """What a profile was learned from."""

    inputs: int | None = None
    size: int = 0
    links: object = None  # changes whenever a page is saved
    gists: int = 0

    def outdates(self, old: "_Basis", growth: float) -> bool:
        return (
            self.inputs != old.inputs
            or (self.links != old.links and abs(self.size - old.size) >= growth * old.size)
            or abs(self.gists - old.gists) > growth * old.size
        )


@contextmanager
def learner_of(topic: Topic, wait: bool = False) -> Iterator["Learner | None"]:
    """Take the topic's learner lock and provide a `Learner`, or None if another run holds the lock."""
    with topic.store.lock("learner", wait) as is_ours:
        yield Learner(topic) if is_ours else None


def rebuild_verdicts(topic: Topic, control: Control) -> None:
    """Learn afresh and judge every stored page. The caller holds the topic's "learner" lock."""
    control.report(Progress("judging"))
    with topic.store.write() as tx:
        tx.barren.forget(tx.barren.entries())  # they were barren for another topic
    Learner(topic).judge_all(everywhere=True, may_embed=False)  # a search may be waiting


class Learner:
    """The updating of a topic's model, verdicts and frontier as pages arrive. Get one from `learner_of`."""

    def __init__(self, topic: Topic) -> None:
        self._topic = topic
        self._model = judging_model(topic)
        self._steering = Steering(topic)
        with topic.store.read() as tx:
            self._judge = Judge(topic.settings, model_store.load_topic_model(tx))
            self._size = tx.evidence.count()
        self._new_pages = 0  # pages processed since the last step
        self._next_step_at = time.monotonic() + IDLE_SECONDS

    def observe(self, pages: int) -> None:
        """Count the pages that a crawl has just committed, and run a step of learning if one is due."""
        self._new_pages += pages
        enough = min(max(1.0, RESCORE_GROWTH * self._size), MAX_PAGES / 2)
        if (
            self._judge.keywords
            and self._new_pages
            and (self._new_pages >= enough or time.monotonic() > self._next_step_at)
        ):
            started = time.monotonic()
            has_relearned = self._relearn(RELEARN_GROWTH)
            self._rejudge(REJUDGE_PER_STEP)
            if has_relearned:
                self._weigh_companies(REJUDGE_PER_STEP)
            self._steer(everywhere=False)
            self._new_pages = 0
            self._next_step_at = time.monotonic() + max(
                IDLE_SECONDS, REST_PER_STEP * (time.monotonic() - started)
            )

    def judge_all(self, everywhere: bool = False, may_embed: bool = True) -> None:
        """Judge every page by one profile, learned from all that is stored.

        With `everywhere`, it refits after any change and steers by all pages, not only the newest. Stored pages are
        judged with the gists that they have. With `may_embed`, other marked examples first get theirs.
        """
        if may_embed:
            with suppress(ModelError):
                embed_examples(self._topic)
        with self._topic.store.read() as tx:
            state = VERDICT.inputs_hash(self._topic, tx)
        if reexamine(self._topic):
            everywhere = True
        self._relearn(0 if everywhere or self._size <= SMALL_TOPIC else FINAL_GROWTH)
        self._rejudge(limit=None)
        self._weigh_companies(limit=None)
        rejudge_outdated_records(self._topic)
        if self._judge.keywords:
            self._steer(everywhere)
        self._new_pages = 0
        with self._topic.store.write() as tx:
            VERDICT.note_built(tx, state)

    def _relearn(self, growth: float) -> bool:
        """Fit and publish a profile if that is due, and return whether it was.

        It is if its inputs changed, or the numbers of pages or of gists did by the share `growth` of the topic.
        """
        settings, model = self._topic.settings, self._model
        with self._topic.store.read() as tx:
            self._size = tx.evidence.count()
            inputs = [VERDICT.inputs_hash(self._topic, tx), sorted(example_gists(tx, model)) if model else []]
            gists = tx.evidence.count_embedded(model.basis) if model else 0
            now = _Basis(fingerprint(inputs), self._size, tx.links.version(), gists)
            if not now.outdates(_Basis(*tx.notes.get(_LEARNED_FROM) or ()), growth):
                return False
            examples = self._sample(tx) if settings.focus.learn and settings.keywords else []
        has_gists = any(example.gist is not None for example in examples)
        vectors = None
        if model and has_gists:
            with suppress(ModelError):  # the topic is next opened without the model, and judged again
                vectors = embed_keywords(model, tuple(settings.weighted_keywords))
        profile, meaning = learn(examples, vectors)
        with self._topic.store.write() as tx:
            version = model_store.publish(tx, settings, profile, publish_meaning(tx, model, meaning))
            tx.notes.set(_LEARNED_FROM, now)
            self._judge = Judge(settings, model_store.load_topic_model(tx, TopicModel(version, profile)))
        return True

    def _sample(self, tx: Transaction) -> list[Example]:
        """Return the examples to fit: the latest marks, the pages richest in keywords, and a fair sample."""
        marks = {mark.id: mark.on_topic for mark in tx.marks.all()[-MAX_MARKS:]}
        drawn = dict.fromkeys(tx.evidence.richest(RICHEST) + tx.evidence.any(SAMPLE_SIZE))
        unmarked = [page for page in drawn if page not in marks][: SAMPLE_SIZE - len(marks)]
        model = self._model
        gists = example_gists(tx, model) | stored_gists(tx, model, [*marks, *unmarked]) if model else {}
        examples = []
        for page, packed in sorted(tx.marks.documents(marks).items()):
            document = unpack_document(packed)
            examples.append(
                Example(
                    self._judge.examine(document, analyse_document(document, self._topic.settings)),
                    marks[page],
                    gists.get(page),
                )
            )
        # Copies would vouch for each other.
        distinct = {each.packed: each.id for each in tx.evidence.stored_evidence(unmarked)}
        return examples + [
            Example(Evidence(*unpack(packed)), gist=gists.get(page)) for packed, page in distinct.items()
        ]

    def _rejudge(self, limit: int | None) -> None:
        """Judge again up to `limit` pages whose verdicts came from another version of the model, or lack a gist."""
        with self._topic.store.read() as tx:
            self._judge = Judge(
                self._topic.settings, model_store.load_topic_model(tx, self._judge.topic_model)
            )
            basis = self._model.basis if self._model else None
            stale = tx.evidence.judged_otherwise(self._judge.topic_model.version, basis, limit)
        rejudge(self._topic, self._judge, stale)

    def _weigh_companies(self, limit: int | None) -> None:
        """Publish which pages are kept for their company, and judge those again for which that changes."""
        with self._topic.store.read() as tx:
            before, after = self._judge.topic_model.companies, kept_for_company(tx, self._judge)
        if changed := [page for page in {*before, *after} if before.get(page) != after.get(page)]:
            with self._topic.store.write() as tx:
                model_store.publish_companies(tx, after)
                tx.evidence.set_version(changed, UNJUDGED)
            self._rejudge(limit)

    def _steer(self, everywhere: bool) -> None:
        """Reorder the waiting URLs, boost short pages and list barren places, by the newest pages' links or by all."""
        with self._topic.store.read() as tx:
            pages: Sequence[int] = tx.evidence.newest(None if everywhere else MAX_PAGES)
        while pages:
            seen = self._steer_window(pages)
            pages = pages[seen:] if everywhere else ()

    def _steer_window(self, pages: Sequence[int]) -> int:
        """Steer by one window from the start of `pages`, and return how many of them it took."""
        store, judge = self._topic.store, self._judge
        with store.read() as tx:
            window = load_window(tx, pages, judge.focus.threshold)
            boosts = changed_boosts(tx, window, judge)
        if boosts:
            with store.write() as tx:
                tx.evidence.set_boosts(boosts)
            rejudge(self._topic, judge, list(boosts))
        self._steering.steer(window, judge)
        return max(1, len(window.links))
