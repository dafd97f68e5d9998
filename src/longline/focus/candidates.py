"""Finding words that would make good keywords: common in a topic's texts, and rare in others."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from longline.text.segmentation import dictionary_pieces, in_dictionary
from longline.text.stopwords import STOP_WORDS
from longline.text.tokens import COMMON_TERMS, frequent_words, prepare, stem

MAX_TEXT_LENGTH = 20_000  # characters read of each text
MAX_PIECES = 4  # dictionary words or characters in one trade term
MAX_TERM_LENGTH = 6
MIN_TERM_COUNT = 3
MIN_COHESION = 0.6  # the share of its rarer part's uses that are inside the term
FRAGMENT_SHARE = 0.8  # of a term's uses; with more inside one longer run, it is only a part of that
FEW_TEXTS = 3  # with fewer, even a word that is in only one text is a candidate


def rank_candidates(on_topic: Sequence[str], off_topic: Sequence[str]) -> dict[str, float]:
    """Return candidate keywords with their scores, best first and scaled so that the best is 1."""
    on, off = ([text[:MAX_TEXT_LENGTH] for text in texts] for texts in (on_topic, off_topic))
    new_terms = trade_terms(on)
    spelled: dict[str, str] = {}

    def words_of(text: str) -> dict[str, int]:
        counts = {}
        for word, count in frequent_words(text, limit=None):
            counts[spelled.setdefault(stem(word), word)] = count
        prepared = prepare(text)
        return counts | {term: prepared.count(term) for term in new_terms if term in prepared}

    strength: defaultdict[str, float] = defaultdict(float)
    inside: Counter[str] = Counter()
    for counts in map(words_of, on):
        inside.update(counts.keys())
        for word, count in counts.items():
            strength[word] += 1 + math.log(count)
    outside = Counter(word for text in off for word in words_of(text))

    def score(word: str) -> float:
        contrast = (
            (inside[word] + 0.5) / (len(on) + 1) / ((outside[word] + 0.5) / (len(off) + 1)) if off else math.e
        )
        return strength[word] * math.log(contrast)

    # A word that is only ever met inside a trade term is a fragment of it.
    fragments = {
        w
        for w in inside
        if any(w != term and w in term and strength[w] <= strength[term] for term in new_terms)
    }
    scores = {
        word: score(word) for word in inside.keys() - fragments if inside[word] > 1 or len(on) < FEW_TEXTS
    }
    ranked = sorted((word for word in scores if scores[word] > 0), key=lambda word: (-scores[word], word))
    return {word: scores[word] / scores[ranked[0]] for word in ranked}


def trade_terms(texts: Sequence[str]) -> set[str]:
    """Return the Chinese terms that the dictionary lacks: pieces that recur together in varied contexts."""
    counts: Counter[tuple[str, ...]] = Counter()
    runs = [run for text in texts for run in dictionary_pieces(prepare(text))]
    for run in runs:
        for size in range(1, MAX_PIECES + 1):
            counts.update(zip(*(run[skip:] for skip in range(size)), strict=False))

    def holds_together(pieces: tuple[str, ...]) -> bool:
        term, count = "".join(pieces), counts[pieces]
        if len(pieces) < 2 or count < MIN_TERM_COUNT or len(term) > MAX_TERM_LENGTH or in_dictionary(term):
            return False
        if not STOP_WORDS.isdisjoint(pieces) or any(len(p) > 1 and p in COMMON_TERMS for p in pieces):
            return False
        rarer_parts = (min(counts[pieces[:cut]], counts[pieces[cut:]]) for cut in range(1, len(pieces)))
        return count >= MIN_COHESION * max(rarer_parts)

    whole = set(filter(holds_together, counts))
    # One that nearly always has the same neighbour is part of something longer.
    for longer, count in counts.items():
        whole -= {
            part
            for part in (longer[1:], longer[:-1])
            if part in whole and count > FRAGMENT_SHARE * counts[part]
        }
    return set(map("".join, whole))
