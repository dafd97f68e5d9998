"""A topic as a vector of terms, and the cosine of a text against it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable

from longline.model import Analysed, Analysis
from longline.settings.topic import Keyword, TagWeights
from longline.text.tokens import COMMON_TERMS, analyse

Vector = dict[str, float]


class Profile:
    def __init__(self, keywords: Iterable[Keyword]) -> None:
        weights: defaultdict[str, float] = defaultdict(float)
        for keyword in keywords:
            weights[analyse(keyword.text).tokens] += keyword.weight
        norm = math.hypot(*weights.values())
        self._weights = {term: weight / norm for term, weight in weights.items()}

    def __bool__(self) -> bool:
        return bool(self._weights)

    def cosine(self, parts: Iterable[tuple[Analysed, float]]) -> float:
        counts: defaultdict[str, float] = defaultdict(float)
        hits: defaultdict[str, float] = defaultdict(float)
        for analysed, weight in parts:
            for term, count in Counter(f"{analysed.tokens} {analysed.words}".split()).items():
                counts[term] += count * weight
            padded = f" {analysed.tokens} "
            for term in self._weights:
                hits[term] += padded.count(f" {term} ") * weight
        size = sum(c for t, c in counts.items() if len(t) > 1 and t not in COMMON_TERMS and not t.isdigit())
        size = max(size, sum(hits.values()))
        return sum(self._weights[term] * math.sqrt(count / size) for term, count in hits.items() if count)


def weighted_parts(analysis: Analysis, weights: TagWeights) -> list[tuple[Analysed, float]]:
    return [
        (analysis["title"], weights.title),
        (analysis["keywords"], weights.meta),
        (analysis["description"], weights.meta),
        (analysis["headings"], weights.headings),
        (analysis["emphasis"], weights.emphasis),
        (analysis["body"], 1.0),
    ]
