"""The job that gets the embedding model. It belongs to the home, and not to a topic."""

from longline.embedding.installed import check_libraries
from longline.engine import Longline
from longline.maintenance.models.hub import endpoint_of
from longline.maintenance.models.origins import origin_of
from longline.store.jobs import OPEN, WHOLE_HOME, Job


class ModelJobs:
    """The home's jobs for its model, of which one is open at a time."""

    def __init__(self, engine: Longline) -> None:
        self._engine = engine
        self._store = engine.runtime.home_store()

    def latest(self) -> Job | None:
        with self._store.read() as tx:
            return tx.jobs.latest(WHOLE_HOME, "model")

    def get_model(self, source: str, mirror: str) -> Job:
        """Queue `longline model get`. What can be seen to be wrong at once is refused with ModelError."""
        check_libraries()
        origin_of(source)
        return self._start({"source": source.strip(), "mirror": mirror.strip() and endpoint_of(mirror)})

    def make_vectors(self) -> Job:
        """Queue the making of the vectors that wait, which needs neither the hub nor the model's source."""
        return self._start({})

    def cancel(self) -> None:
        """Stop the open job, if there is one. Its download and its vectors so far are kept."""
        if job := self.latest():
            with self._store.write() as tx:
                tx.jobs.change(job.id, OPEN, state="cancelled")

    def turn_off(self) -> None:
        self.cancel()
        self._engine.model.off()

    def _start(self, options: dict[str, str]) -> Job:
        with self._store.write() as tx:
            return tx.jobs.replace(WHOLE_HOME, "model", options)
