import math

from pytest import approx

from longline.focus.keywords import Keywords
from longline.focus.terms import Texts
from longline.settings.topic import TopicSettings
from longline.text.tokens import analyse
from longline.text.vocabulary import vocabulary_of


def shares(keywords, *texts):
    """Return the keywords' shares in each text, which is a list of parts."""
    settings = TopicSettings(keywords=keywords)
    measured = Texts([[(analyse(part), 1.0) for part in text] for text in texts])
    found = Keywords(settings.weighted_keywords, vocabulary_of(settings))
    return found.shares(measured, measured.terms(), ["en"] * len(texts))


def test_a_keyword_counts_whole_where_its_words_stand_in_a_row_in_one_part():
    found = shares(
        ["container terminal"], ["container terminals"], ["container", "terminal"], ["rail"], ["container"]
    )
    assert found.keys() == {0, 1, 3}
    assert found[0]["container terminal"] == approx(math.sqrt(1 / 2))
    assert found[1]["container terminal"] == approx(math.sqrt(0.2 / 2))


def test_a_keyword_may_begin_another_and_follow_itself():
    [found] = shares(["port", "port dues"], ["port port dues crane"]).values()
    assert found["port"] > found["port dues"] > 0


def test_no_texts_and_empty_ones_have_no_shares():
    assert shares(["port"]) == shares(["port"], [], [""]) == {}
