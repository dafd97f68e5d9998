"""Queries for benchmarks.news_web's articles."""

import random
from collections import Counter

from benchmarks.news_web import read_sentences
from longline.text.segmentation import segment
from longline.text.tokens import frequent_words

QUERIES_A_KIND = 60


def make_queries(data, seed):
    draw, texts = random.Random(seed), read_sentences(data)
    sample = {
        language: [draw.choice(text) for text in draw.sample(each, 2000)] for language, each in texts.items()
    }
    sentences = draw.choices(sample["zh"], k=700) + draw.choices(sample["en"], k=300)
    draw.shuffle(sentences)
    chinese = Counter(word for sentence in sample["zh"] for word in segment(sentence))
    english = Counter(
        word for sentence in sample["en"] for word in sentence.lower().split() if word.isalpha()
    )
    commonest = [word for counts, n in ((chinese, 40), (english, 20)) for word, _ in counts.most_common(n)]
    words = [
        found for sentence in sentences if len(found := [w for w, _ in frequent_words(sentence, 9)]) >= 4
    ]

    def some(count):
        return [" ".join(draw.sample(each, count)) for each in draw.sample(words, QUERIES_A_KIND)]

    return {
        "the commonest words": commonest,
        "one word": some(1),
        "two words": some(2),
        "four words": some(4),
        "a phrase": [f'"{each[:6]}"' for each in draw.sample(sample["zh"], QUERIES_A_KIND)],
    }
