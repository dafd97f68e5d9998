"""Telling when a watch that sleeps, and so has no process, is to be woken."""

import time
from dataclasses import dataclass

from longline.crawl.sleep import Sleep, basis_of
from longline.embedding.installed import EmbeddingModel
from longline.runtime import Runtime
from longline.service.topic_files import KnownTopic


@dataclass(slots=True)
class Sleeper:
    """A sleeping watch, with what was last found of it."""

    name: str
    sleep: Sleep
    looked_at: float
    is_due: bool = False
    _compared: tuple[KnownTopic, EmbeddingModel | None] | None = None

    def look(self, runtime: Runtime, file: KnownTopic | None, model: EmbeddingModel | None) -> None:
        """Note whether its settings have changed or, after each of its pauses, whether it has work."""
        if self.is_due or not (file and file.is_valid):
            self.is_due = True  # a run's summary names the mistake
            return
        if not (self._compared and self._compared[0] is file and self._compared[1] == model):
            self.is_due, self._compared = basis_of(file.settings, model) != self.sleep.basis, (file, model)
        if not (self.is_due or 0 <= time.time() - self.looked_at < self.sleep.pause):
            self.is_due = self.sleep.has_work(runtime.topic(self.name, file.settings))
            self.looked_at = time.time()
