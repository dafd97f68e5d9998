"""The choice between reading a query as a question and taking it as typed, which the documents decide."""

import re
from collections.abc import Callable, Sequence

from longline.index import fields
from longline.index.clauses import Clause, Group, Range, Tokens
from longline.search.matching import full_matches
from longline.search.plain_words import BLANK, plain_words
from longline.search.query import holds
from longline.search.questions import Question, size_in_words, understand
from longline.search.topic_search import TopicSearch
from longline.text.fold import fold
from longline.text.segmentation import segment
from longline.text.tokens import prepare, token_run

MIN_SENTENCE_WORDS = 5  # fewer, such as 本周封航, stand in a row in any old notice
MIN_TITLE_SHARE = 0.5  # of a title, for a query to be that title
MIN_NAME_SHARE = 0.5  # of the documents with 头条, which must say 今日头条 for that to be a name

_COMMON_IN_NAMES = ("今日", "today")


def interpret(
    topic_searches: Sequence[TopicSearch], text: str, finds_unkept: Callable[[str], bool] = lambda _: False
) -> Question:
    """Return a query as a question, or as typed if it is a name, a title or a sentence of some document."""
    first = topic_searches[0]
    question = understand(text, first.today, first.filters, first.vocabulary)
    if question.query == text:
        return question
    if not (
        question.filters or finds_anything(topic_searches, question.query) or finds_unkept(question.query)
    ):
        return Question(text)  # every match is loose either way, and every word may help to rank them
    plain = plain_words(text, first.filters.operators).replace(BLANK, " ")
    if _is_quotation(topic_searches, plain, question):
        return Question(text)
    names = _names_in(topic_searches, plain)
    return understand(text, first.today, first.filters, first.vocabulary, names) if names else question


def finds_anything(topic_searches: Sequence[TopicSearch], text: str) -> bool:
    """Return whether a query has a full match in any of the topics."""
    return any(each.index.best(full_matches(each.parse(text)), 1) for each in topic_searches)


def _is_quotation(topic_searches: Sequence[TopicSearch], plain: str, question: Question) -> bool:
    run = token_run(prepare(plain))
    is_only_a_time = any(run == token_run(prepare(each.words)) for each in question.filters)
    if is_only_a_time or not run or not _count(topic_searches, holds(run)):
        return False
    short_title = Range(fields.TITLE_LENGTH, 0, len(" ".join(run)) / MIN_TITLE_SHARE)
    if not question.filters or _count(topic_searches, Group(all_of=[Tokens("title", run), short_title])):
        return True
    # A draft speaks of 现行…办法 at any length, and is just what such a query does not want.
    is_sentence = size_in_words(plain) >= MIN_SENTENCE_WORDS and not any(
        each.is_current for each in question.filters
    )
    may_be_name = any(fold(each.words) in _COMMON_IN_NAMES for each in question.filters)
    return is_sentence or may_be_name or not finds_anything(topic_searches, question.text)


def _names_in(topic_searches: Sequence[TopicSearch], plain: str) -> list[str]:
    """Return the names that begin with 今日. English ones are told by their capitals."""
    following = (words[0] for rest in re.findall(r"今日(\w+)", plain) if (words := segment(rest)))
    return [
        f"今日{word}"
        for word in following
        if _count(topic_searches, holds(token_run(f"今日{word}")))
        > MIN_NAME_SHARE * _count(topic_searches, holds(token_run(word)))
    ]


def _count(topic_searches: Sequence[TopicSearch], clause: Clause) -> int:
    return sum(each.index.count(clause).total for each in topic_searches)
