"""The learner, which publishes the topic model that every fetcher follows. A topic has one at a time."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from longline.errors import ModelError
from longline.focus.judge import Judge
from longline.learning import model_store
from longline.learning.companies import kept_for_company
from longline.learning.fitting import LEARNED_FROM, SAMPLE_SIZE, fit
from longline.learning.gists import embed_examples, example_gists, judging_model
from longline.learning.record_verdicts import rejudge_outdated_records
from longline.learning.steering import Steering, steer_part
from longline.learning.verdicts import reexamine, rejudge
from longline.learning.window import MAX_PAGES
from longline.runner.batches import batches
from longline.runner.control import Control, Progress
from longline.runner.spreading import spread
from longline.runtime import Topic
from longline.stages import VERDICT
from longline.store.evidence import UNJUDGED
from longline.store.topic import Transaction
from longline.urls import fingerprint

# Work is due when the topic has grown by a share, so its total cost stays in proportion to the crawl's.
RESCORE_GROWTH = 0.08
RELEARN_GROWTH = 0.3
SETTLED_GROWTH = 1.0  # for relearning, once the topic has more pages than a fit takes
EARLY_PAGES = 300  # after these, a crawl whose budget covers all that waits is steered only when it relearns
FINAL_GROWTH = 0.05  # a large topic keeps its profile after a run that added less
SMALL_TOPIC = 5000  # pages; a topic up to this size relearns after any run that changed it
REJUDGE_PER_STEP = 2000  # pages, so that one step does not hold up a crawl
IDLE_SECONDS = 10.0  # a slow crawl is steered this often
REST_PER_STEP = 20  # or after this many times a step's duration, so that steering takes little of its time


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

    def observe(self, pages: int, is_budget_short: bool) -> None:
        """Count the pages that a crawl has just committed, and run a step of learning if one is due.

        The order of fetching matters most if the budget will not cover all that waits.
        """
        self._new_pages += pages
        growth = RESCORE_GROWTH if is_budget_short or self._size < EARLY_PAGES else RELEARN_GROWTH
        enough = min(max(1.0, growth * self._size), MAX_PAGES / 2)
        if (
            self._judge.keywords
            and self._new_pages
            and (self._new_pages >= enough or time.monotonic() > self._next_step_at)
        ):
            started = time.monotonic()
            has_relearned = self._relearn(RELEARN_GROWTH if self._size < SAMPLE_SIZE else SETTLED_GROWTH)
            self._rejudge(self._in_step_with_crawl(REJUDGE_PER_STEP))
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
        model = self._model
        self._topic.store.settle()
        with self._topic.store.read() as tx:
            self._size = tx.evidence.count()
            inputs = [VERDICT.inputs_hash(self._topic, tx), sorted(example_gists(tx, model)) if model else []]
            gists = tx.evidence.count_embedded(model.basis) if model else 0
            now = _Basis(fingerprint(inputs), self._size, tx.links.version(), gists)
            if not now.outdates(_Basis(*tx.notes.get(LEARNED_FROM) or ()), growth):
                return False
        [fitted] = spread(self._topic, fit, [list(now)], needs_model=model is not None)
        self._judge = model_store.published_judge(self._topic, fitted)
        return True

    def _rejudge(self, limit: int | None) -> None:
        """Judge again up to `limit` pages whose verdicts came from another version of the model, or lack a gist."""
        self._judge = model_store.published_judge(self._topic, self._judge.topic_model)
        with self._topic.store.read() as tx:
            basis = self._model.basis if self._model else None
            stale = tx.evidence.judged_otherwise(self._judge.topic_model.version, basis, limit)
        rejudge(self._topic, self._judge, stale)

    def _weigh_companies(self, limit: int | None) -> None:
        """Publish which pages are kept for their company, and judge those again for which that changes."""
        before, after = self._judge.topic_model.companies, kept_for_company(self._topic, self._judge)
        if changed := [page for page in {*before, *after} if before.get(page) != after.get(page)]:

            def publish(tx: Transaction) -> None:
                model_store.publish_companies(tx, after)
                tx.evidence.set_version(changed, UNJUDGED)

            self._topic.store.write_concurrently(publish)
            self._rejudge(limit)

    def _steer(self, everywhere: bool) -> None:
        """Reorder the waiting URLs, boost short pages and list barren places, by the newest pages' links or by all."""
        topic = self._topic
        with topic.store.read() as tx:
            pages = tx.evidence.newest(None if everywhere else self._in_step_with_crawl(MAX_PAGES))
        if topic.workers:
            spread(topic, steer_part, batches(pages, MAX_PAGES), needs_model=True)
        elif everywhere:
            self._steering.steer_by_all(pages, self._judge)
        elif pages:
            self._steering.steer_by_first(pages, self._judge)

    def _in_step_with_crawl(self, pages: int) -> int:
        """Return how many pages a step is to take on. A cluster's fetchers do not wait for it, so it keeps up."""
        return max(pages, self._new_pages) if self._topic.workers else pages
