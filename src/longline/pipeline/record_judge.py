"""Judging packed records. They are measured against the keywords alone, and teach the topic nothing."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import compress, count

from longline.focus.evidence import Evidence
from longline.focus.judge import Judge, TopicModel
from longline.focus.terms import NO_TERMS, Texts, language_of
from longline.model import Analysed, Decision, Outcome, Verdict
from longline.settings.topic import TopicSettings
from longline.stages import EVIDENCE
from longline.store.record_blocks import Column, Records
from longline.text.record_analysis import REMEMBERED_CELLS, analysis_of
from longline.text.tokens import analyse
from longline.text.vocabulary import vocabulary_of
from longline.urls import fingerprint

_ADDED = Evidence(0.0, NO_TERMS, "en", 0.0, is_notice=False, is_empty=False, noindex=False, added=True)
_NO_PAGE = -1
_NUMBER = re.compile("[0-9]+")


class RecordJudge:
    """The source of packed records' verdicts, for one version of a topic's settings and marks."""

    def __init__(self, settings: TopicSettings, marks: Mapping[int, bool]) -> None:
        self._judge = Judge(settings, TopicModel(marks=marks))
        self._dictionary = vocabulary_of(settings).dictionary
        self._settings_hash = EVIDENCE.settings_hash(settings)
        written = [each.text for each in settings.weighted_keywords], settings.synonyms
        self._tells_numbers_apart = _NUMBER.search(str(written)) is not None
        self._analyse = lru_cache(REMEMBERED_CELLS)(self._analysed)

    def basis(self, prefix: str) -> int:
        """Hash all that the verdicts of unmarked records with this URL prefix depend on."""
        return fingerprint(self._settings_hash, self._usual(prefix).outcome)

    def _usual(self, prefix: str) -> Decision:
        return self._judge.verdict(_NO_PAGE, prefix, _ADDED).decision

    def judge(
        self, records: Records, ids: Sequence[int]
    ) -> tuple[Decision, list[float], dict[int, Decision]]:
        """Return the usual decision on these records, each one's relevance, and by id any other than a usual keep."""
        usual, relevances = self._usual(records.prefix), self._cosines(records)
        exceptions = {} if usual.outcome is Outcome.KEPT else dict.fromkeys(ids, usual)
        for slot, page in enumerate(ids):
            if page in self._judge.topic_model.marks:
                evidence = _ADDED._replace(keywords=relevances[slot])
                exceptions[page], relevances[slot], _ = self._judge.verdict(page, records.url(slot), evidence)
        return usual, relevances, exceptions

    def verdicts(self, records: Records, ids: Sequence[int]) -> dict[int, Verdict]:
        usual, relevances, exceptions = self.judge(records, ids)
        pairs = zip(ids, relevances, strict=True)
        return {page: Verdict(exceptions.get(page, usual), each, each) for page, each in pairs}

    def _cosines(self, records: Records) -> list[float]:
        if not self._judge.keywords:
            return [0.0] * len(records.names)
        heads, weight = self._cells(records.part("title")), self._judge.focus.weights.title
        bodies = list(records.across([self._cells(column) for column in records.bodies()]))
        texts = Texts(
            [
                [(head, weight)] * bool(weight) + [(cell, 1.0) for cell, _ in body]
                for (head, _), body in zip(heads, bodies, strict=True)
            ]
        )
        languages = ["zh" if any(is_chinese for _, is_chinese in body) else "en" for body in bodies]
        cosines = self._judge.keywords.cosines(texts, texts.terms(), languages)
        for slot in compress(count(), records.edits):
            document = records.document(slot)
            cosines[slot] = self._judge.examine(document, analysis_of(document, self._dictionary)).keywords
        return cosines

    def _cells(self, column: Column) -> list[tuple[Analysed, bool]]:
        """Analyse a column's cells. A number is no term, so one stands for all, unless a keyword has one."""
        texts = [text or "" for text in column]
        if not self._tells_numbers_apart:  # no cell holds a NUL
            texts = _NUMBER.sub("0", "\0".join(texts)).split("\0")
        return list(map(self._analyse, texts))

    def _analysed(self, text: str) -> tuple[Analysed, bool]:
        """Return a cell's analysis, and whether it is Chinese."""
        analysed = analyse(text, self._dictionary)
        return analysed, language_of(analysed) == "zh"
