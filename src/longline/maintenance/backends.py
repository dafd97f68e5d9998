"""Checks whether each backend answers."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

from longline.errors import LonglineError
from longline.messages import Message
from longline.runtime import Runtime, cluster_clients
from longline.settings.backends import without_password

_NO_TOPIC = "check"  # a store or an index can only be opened under some topic's key
_ANSWERS = Message("backend-answers", "answers")


@dataclass(frozen=True, slots=True)
class Backend:
    """The result of checking one backend."""

    name: str
    address: str
    state: Message  # in words; for one that is not well, the cause
    is_well: bool


def check_backends(runtime: Runtime) -> list[Backend]:
    """Try each backend that the settings name, and return how it did."""
    backends = runtime.settings.backends

    def workers() -> Message:
        with cluster_clients():
            from longline.runner.cluster import connect, workers_of

        with connect(runtime.settings) as client:
            return Message("backend-workers", "{count} at work", count=len(workers_of(client, 0)))

    def database() -> Message:
        with closing(runtime.open_database()):
            return _ANSWERS

    def originals() -> Message:
        return runtime.open_originals(_NO_TOPIC).check() or _ANSWERS

    checks: dict[str, tuple[str | None, Callable[[], Message]]] = {
        "workers": (backends.workers, workers),
        "database": (backends.database, database),
        "originals": (backends.originals, originals),
        "index": (
            ", ".join(map(without_password, backends.index)),
            lambda: Message.of(runtime.open_index(_NO_TOPIC).health()),
        ),
    }
    found = []
    for name, (address, check) in checks.items():
        try:
            found += [Backend(name, without_password(address), check(), True)] if address else []
        except LonglineError as error:
            found.append(Backend(name, without_password(address or ""), Message.of(error), False))
    return found
