"""Judging the stored pages again when the settings that judge them have changed. Nothing is fetched."""

from typing import Any

from longline.focus.judge import Judge
from longline.jobs.batches import DOCUMENTS, batches
from longline.runtime import Topic

_JUDGED_WITH = "judged-with"


def rejudge(topic: Topic) -> None:
    basis = _basis(topic)
    with topic.store.read() as tx:
        if tx.notes.get(_JUDGED_WITH) == basis:
            return
        ids = tx.documents.ids()
    judge = Judge(topic.settings)
    for batch in batches(ids, DOCUMENTS):
        with topic.store.write() as tx:
            stored, analyses = tx.documents.read(batch), tx.documents.analyses(batch)
            tx.documents.set_verdicts(
                {
                    page: judge.verdict(url, analyses[page], found.noindex)
                    for page, (url, found) in stored.items()
                }
            )
    with topic.store.write() as tx:
        tx.notes.set(_JUDGED_WITH, basis)


def _basis(topic: Topic) -> dict[str, Any]:
    return topic.settings.model_dump(
        mode="json", include={"keywords": True, "focus": True, "crawl": {"exclude"}}
    )
