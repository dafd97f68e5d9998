"""The comparison of a document's prose with its earlier version, sentence by sentence."""

import re

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Postfix, Prefix

from longline.model import Document
from longline.subscriptions.row_changes import CLOCK, Difference
from longline.text.counters import without_counters

MAX_COMPARED = 200  # changed sentences that are paired with their earlier versions
MAX_COMPARED_LENGTH = 2000  # characters of each
MIN_SIMILARITY = 50  # per cent, of a sentence and its earlier version
CLOCK_LETTERS = 8  # beside its label and its figures, in a line that only says when the page was updated
WHOLE_LENGTH = 120  # characters: a longer sentence is shown only around its change
CONTEXT = 30  # characters on either side of that

_SENTENCE_END = re.compile(r"(?<=[。！？])|(?<=[.!?])\s+(?=[A-Z])|\n")
_FIGURES = re.compile(r"[\d\W_]+")


def sentences_of(document: Document, without_tables: bool) -> list[str]:
    """Return a document's title and the sentences of its main text, each once."""
    lines = (line for line in document.text.split("\n") if not (without_tables and "\t" in line))
    pieces = _SENTENCE_END.split(without_counters("\n".join([document.title, *lines])))
    return list(dict.fromkeys(filter(None, (" ".join(each.split()) for each in pieces))))


def changed_sentences(before: list[str], after: list[str]) -> list[Difference]:
    """Return the sentences that were reworded, added or taken out. One that has only moved is none of those."""
    olds, news = set(map(_plain, before)), set(map(_plain, after))
    removed = [each for each in before if _plain(each) not in news]
    added = [each for each in after if _plain(each) not in olds]
    differences = []
    for at, now in enumerate(added):
        rivals = [each[:MAX_COMPARED_LENGTH] for each in removed[:MAX_COMPARED]] if at < MAX_COMPARED else []
        found = process.extractOne(now[:MAX_COMPARED_LENGTH], rivals, scorer=fuzz.ratio)
        is_reworded = found and (found[1] >= MIN_SIMILARITY or len(added) == len(removed) == 1)
        differences.append(around_change("", removed.pop(found[2]) if found and is_reworded else "", now))
    return differences + [Difference("", was, "") for was in removed]


def around_change(header: str, was: str, now: str) -> Difference:
    """Return a difference between two texts, without most of what long ones have in common at either end."""
    if max(len(was), len(now)) <= WHOLE_LENGTH or not (was and now):
        return Difference(header, was, now)
    opening = Prefix.similarity(was, now)
    ending = Postfix.similarity(was[opening:], now[opening:])
    start, cut = max(0, opening - CONTEXT), max(0, ending - CONTEXT)
    was, now = ("…" * bool(start) + each[start : len(each) - cut] + "…" * bool(cut) for each in (was, now))
    return Difference(header, was, now)


def _plain(sentence: str) -> str:
    """Return what is compared of a sentence: not its spacing, nor the time in a line that says when it was updated."""
    if (cue := CLOCK.search(sentence)) and len(_FIGURES.sub("", sentence)) <= len(cue[0]) + CLOCK_LETTERS:
        return cue[0]
    return sentence.replace(" ", "")
