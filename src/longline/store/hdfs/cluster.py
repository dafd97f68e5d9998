"""Reading and writing in spite of a NameNode or DataNode that has failed, in the same way for both protocols."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit
from uuid import uuid4

from longline.messages import Message, joined
from longline.store.hdfs.protocol import HdfsError, NameNode, NameNodeError, RefusedError, TransferError
from longline.store.originals import Location, refusal, unreachable, wrong_length

T = TypeVar("T")

TIMEOUT_SECONDS = 5.0  # of a DataNode's silence; Hadoop's own minute would stall every third read
MAX_TRIES = 20  # of one kind; with a dead DataNode, each takes a moment
MAX_TIMEOUTS = 6  # that those tries may last, with one that hangs
FEWER_COPIES_SECONDS = 60.0  # after a failed write, until all copies are tried at once again


class HdfsCluster:
    """One HDFS, through whichever of the NameNodes in its URL is active.

    Its methods raise OutageError, RefusalError or FileNotFoundError.
    """

    def __init__(self, url: str, options: Mapping[str, Any]) -> None:
        """Raise ValueError or TypeError if the URL or the options cannot be used."""
        self._url, parts, options = url, urlsplit(url), dict(options)
        self._timeout = float(options.pop("timeout", TIMEOUT_SECONDS))
        self._copies = int(options.pop("replication", 0)) or None  # None leaves it to the cluster
        for key, value in (("user", parts.username), ("password", parts.password)):
            if value:
                options[key] = unquote(value)
        client = _client_for(parts.scheme)
        addresses = parts.netloc.rpartition("@")[2].split(",")
        self._namenodes = [client(address, self._timeout, options) for address in addresses]
        self._active = 0
        self._fewer_copies_until = 0.0

    def call(self, action: Callable[[NameNode], T]) -> T:
        """Do something through the active NameNode. It may be begun on each, so it must bear repeating."""
        causes, first = [], self._active
        for step in range(len(self._namenodes)):
            self._active = turn = (first + step) % len(self._namenodes)
            try:
                return action(self._namenodes[turn])
            except NameNodeError as error:
                causes.append(Message.of(error))
            except TransferError as error:
                cause = Message("hdfs-datanodes-failed", "its DataNodes fail: {cause}", cause=error)
                raise unreachable(self._url, cause) from error
            except RefusedError as error:
                raise refusal(self._url, error) from error
        raise unreachable(self._url, joined(dict.fromkeys(causes)))

    def read(self, folder: str, location: Location) -> bytes:
        """Return exactly the bytes at a location. Only the NameNode's word counts as a sign of damage."""
        path = f"{folder}/{location.segment}"

        def attempts(node: NameNode) -> bytes:
            for _ in self._tries():
                try:
                    if len(data := node.read(path, location.start, location.length)) == location.length:
                        return data
                    failure: Exception = TransferError(wrong_length(location, len(data)))
                except (TransferError, NameNodeError) as error:
                    failure = error
                # WebHDFS has no error of its own for a range beyond a file's end.
                if (left := node.entry(path).size - location.start) < location.length:
                    raise wrong_length(location, max(0, left))
                if isinstance(failure, NameNodeError):
                    break
            raise failure

        return self.call(attempts)

    def write(self, path: str, data: bytes) -> None:
        """Store a file, which appears whole or not at all."""
        drafts: list[str] = []
        self.call(lambda node: self._write(node, path, data, drafts))

    def _write(self, node: NameNode, path: str, data: bytes, drafts: list[str]) -> None:
        """Write a draft and rename it. `drafts` has any that a failed NameNode has left."""
        for copies in self._copies_to_try():
            _delete_all(node, drafts)
            # A name for each try, since a DataNode that wakes up may yet carry out an earlier one.
            drafts.append(draft := f"{path}.{uuid4().hex[:8]}.part")
            try:
                node.write(draft, data, copies)
                if self._copies and copies and copies < self._copies:
                    node.set_copies(draft, self._copies)
                return node.rename(draft, path)
            except (TransferError, FileNotFoundError) as error:
                failure: HdfsError = TransferError(Message.of(error))
                self._note_failure(node, draft, copies)
            except RefusedError as error:
                failure = error
                break
        with suppress(HdfsError):  # compaction clears away what is left
            _delete_all(node, drafts)
        raise failure

    def _note_failure(self, node: NameNode, draft: str, copies: int | None) -> None:
        with suppress(FileNotFoundError):  # the failure came before any copy was begun
            begun = node.entry(draft)
            self._copies = self._copies or begun.copies
            if copies in (None, self._copies):
                self._fewer_copies_until = time.monotonic() + FEWER_COPIES_SECONDS

    def _copies_to_try(self) -> Iterator[int | None]:
        """Yield how many copies each try is to write at once. HDFS makes the rest afterwards.

        For ten minutes the NameNode goes on choosing a DataNode that has died. Where every node takes a copy,
        only a write of fewer can miss that one. A single copy is the last resort.
        """
        for fewer in (2, 1):
            for _ in self._tries():
                is_troubled = time.monotonic() < self._fewer_copies_until
                yield min(fewer, self._copies) if is_troubled and self._copies else self._copies

    def _tries(self) -> Iterator[int]:
        deadline = time.monotonic() + MAX_TIMEOUTS * self._timeout
        for number in range(MAX_TRIES):
            yield number
            if time.monotonic() > deadline:
                return


def _delete_all(node: NameNode, paths: list[str]) -> None:
    while paths:
        node.delete(paths[-1])
        paths.pop()


def _client_for(scheme: str) -> Callable[[str, float, Mapping[str, Any]], NameNode]:
    if scheme == "hdfs":
        from longline.store.hdfs.native import NativeNameNode

        return NativeNameNode
    from longline.store.hdfs.web import WebNameNode

    return WebNameNode
