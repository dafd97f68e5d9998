"""Fitting a profile to a sample of a topic's pages, and publishing it."""

from contextlib import suppress

from longline.digest import analyse_document
from longline.errors import ModelError
from longline.focus.evidence import Evidence
from longline.focus.judge import Judge, TopicModel
from longline.focus.training import MAX_MARKS, Example, learn
from longline.learning import model_store
from longline.learning.gists import embed_keywords, example_gists, judging_model, stored_gists
from longline.learning.meaning_store import publish_meaning
from longline.runtime import Topic
from longline.store.packing import unpack_document
from longline.store.topic import Transaction

# A fit sees a bounded sample: the pages richest in keywords, the latest marks, and a fair draw of the rest.
SAMPLE_SIZE = 1200
RICHEST = 400

LEARNED_FROM = "learned-from"


def fit(topic: Topic, learned_from: object) -> TopicModel:
    """Publish a new profile with a note of what it was `learned_from`, and return it with its version."""
    settings, model = topic.settings, judging_model(topic)
    with topic.store.read() as tx:
        examples = _sample(topic, tx) if settings.focus.learn and settings.keywords else []
    vectors = None
    if model and any(example.gist is not None for example in examples):
        with suppress(ModelError):  # the topic is next opened without the model, and judged again
            vectors = embed_keywords(model, tuple(settings.weighted_keywords))
    profile, meaning = learn(examples, vectors)
    with topic.store.write_beside() as tx:
        version = model_store.publish(tx, settings, profile, publish_meaning(tx, model, meaning))
        tx.notes.set(LEARNED_FROM, learned_from)
    return TopicModel(version, profile)


def _sample(topic: Topic, tx: Transaction) -> list[Example]:
    """Return the examples to fit: the latest marks, the pages richest in keywords, and a fair sample."""
    marks = {mark.id: mark.on_topic for mark in tx.marks.all()[-MAX_MARKS:]}
    drawn = dict.fromkeys([*tx.evidence.richest(RICHEST), *tx.evidence.any(SAMPLE_SIZE)])
    unmarked = [page for page in drawn if page not in marks][: SAMPLE_SIZE - len(marks)]
    model, judge = judging_model(topic), Judge(topic.settings, TopicModel())
    gists = example_gists(tx, model) | stored_gists(tx, model, [*marks, *unmarked]) if model else {}
    examples = []
    for page, packed in sorted(tx.marks.documents(marks).items()):
        document = unpack_document(packed)
        evidence = judge.examine(document, analyse_document(document, topic.settings))
        examples.append(Example(evidence, marks[page], gists.get(page)))
    # Copies would vouch for each other.
    distinct = {each.packed: each.id for each in tx.evidence.stored_evidence(unmarked)}
    return examples + [
        Example(Evidence.unpack(packed), gist=gists.get(page)) for packed, page in distinct.items()
    ]
