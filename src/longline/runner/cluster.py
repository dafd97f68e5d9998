"""Reaching Dask, and opening a topic on its workers. They need Longline and its plugins, but no home."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from uuid import uuid4

from distributed import Client, get_worker

from longline.errors import LonglineError, OutageError, SettingsError
from longline.messages import Message
from longline.runtime import Runtime, Topic
from longline.settings.home import Home, HomeSettings
from longline.settings.topic import TopicSettings

CONNECT_SECONDS = 5
WORKER_WAIT_SECONDS = 30.0  # for the first worker, which may still be starting
POLL_SECONDS = 0.5

_NOT_A_SCHEDULER = Message("dask-not-a-scheduler", "it does not answer as a Dask scheduler")


@contextmanager
def connect(settings: HomeSettings) -> Iterator[Client]:
    """Connect to the Dask scheduler. Dask's own errors inside the block are raised as OutageError."""
    client = open_client(settings)
    try:
        with translating_errors(settings):
            yield client
    finally:
        close_client(client)


def open_client(settings: HomeSettings) -> Client:
    address = (settings.backends.workers or "").rstrip("/")
    # Dask's log is silenced, since the errors that matter are raised below in one line each.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError:
        raise OutageError(
            Message("dask-unreachable", "the Dask scheduler at {address} cannot be reached", address=address)
        ) from None
    except (TypeError, ValueError, MemoryError) as error:  # the last when another kind of server answers
        cause = _NOT_A_SCHEDULER if isinstance(error, MemoryError) else error
        raise SettingsError(
            Message(
                "dask-bad-address", "{address} cannot be used for Dask: {cause}", address=address, cause=cause
            )
        ) from None


def close_client(client: Client) -> None:
    with suppress(OSError):
        client.close(CONNECT_SECONDS)


@contextmanager
def translating_errors(settings: HomeSettings) -> Iterator[None]:
    """Raise Dask's own errors as OutageError."""
    try:
        yield
    except LonglineError:
        raise
    except Exception as error:
        # A lost connection, a killed worker and a cancelled task have no base in common.
        if type(error).__module__.startswith(("distributed", "concurrent", "asyncio")):
            raise OutageError(
                Message(
                    "dask-lost-task",
                    "the Dask cluster at {address} lost a task: {cause}",
                    address=settings.backends.workers,
                    cause=type(error).__name__,
                )
            ) from error
        raise


def workers_of(client: Client, patience: float = WORKER_WAIT_SECONDS) -> list[str]:
    """Return the workers' addresses. Raise OutageError if there is none within `patience` seconds."""
    deadline = time.monotonic() + patience
    while not (workers := sorted(client.nthreads())):
        if time.monotonic() >= deadline:
            raise OutageError(Message("dask-no-workers", "the Dask scheduler has no workers"))
        time.sleep(POLL_SECONDS)
    return workers


@dataclass(frozen=True, slots=True)
class TopicSpec:
    """The picklable values from which a Dask worker opens a topic."""

    name: str
    settings: TopicSettings = field(repr=False)
    home_settings: HomeSettings = field(repr=False)
    home: Path
    home_id: str | None  # set if a backend lies in the home, which the worker must then see
    version: str

    @classmethod
    def of(cls, topic: Topic) -> "TopicSpec":
        assert topic.cluster
        home_id = None
        if not (topic.cluster.backends.database and topic.cluster.backends.originals):
            path = Home(topic.home).make_data_folder() / "mark"
            with suppress(FileExistsError), path.open("x") as file:
                file.write(uuid4().hex)
            home_id = path.read_text()
        return cls(topic.name, topic.settings, topic.cluster, topic.home, home_id, version("longline"))

    def open(self) -> Topic:
        """Open the topic on a worker, which must have the same version and see any backend in the home."""
        worker, path = get_worker(), self.home / "data" / "mark"
        if self.version != version("longline"):
            raise SettingsError(
                Message(
                    "dask-worker-version",
                    "the worker at {address} has Longline {found}, not {wanted}",
                    address=worker.address,
                    found=version("longline"),
                    wanted=self.version,
                )
            )
        if self.home_id and not (path.is_file() and path.read_text() == self.home_id):
            raise SettingsError(
                Message(
                    "dask-worker-lacks-home",
                    "the worker at {address} cannot see {home}; "
                    "set backends.database and backends.originals for workers on other machines",
                    address=worker.address,
                    home=self.home,
                )
            )
        topic = _runtime(self.home, self.home_id, self.home_settings.model_dump_json()).topic(
            self.name, self.settings
        )
        return replace(topic, processes=self.home_settings.processes or worker.state.nthreads, cluster=None)


@lru_cache(maxsize=4)
def _runtime(home: Path, _home_id: str | None, home_settings: str) -> Runtime:
    return Runtime(Home(home), HomeSettings.model_validate_json(home_settings))
