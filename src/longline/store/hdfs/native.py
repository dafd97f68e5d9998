"""HDFS through its own protocol, for hdfs:// addresses. hdfs-native speaks that with no Java."""

import asyncio
import getpass
import os
import re
from collections.abc import Awaitable, Callable, Iterator, Mapping
from typing import Any, TypeVar

from fsspec.asyn import get_loop
from hdfs_native import AsyncClient, WriteOptions

from longline.messages import Message
from longline.store.hdfs.protocol import (
    FILE_MODE,
    NAMENODE_PATIENCE,
    SLOWEST_BYTES_PER_SECOND,
    Entry,
    HdfsError,
    NameNodeError,
    RefusedError,
    TransferError,
    failure_of,
)

T = TypeVar("T")

READ_PATIENCE = 4  # times a DataNode's, since one read tries each copy in turn
CHECKED_COPIES = 16  # a file of so many passes through every DataNode of a small cluster

_USER = "HADOOP_USER_NAME"
_USUAL_USER = os.environ.get(_USER)
# The library's errors come as Rust prints them.
_REMOTE_ERROR = re.compile(r'(?:Fatal)?RPCError\("([^"]*)", "(.*?)(?:\\n|"\)$)')
_LASTING_ERRORS = ("GSSAPIError", "InvalidArgument", "InvalidPath", "NoSASLMechanism", "SASLError")


class NativeNameNode:
    """The `NameNode` at an RPC port, or a name service that Hadoop's settings describe."""

    def __init__(self, address: str, timeout: float, options: Mapping[str, Any]) -> None:
        self._address, self._timeout = address, timeout
        self._user = options.get("user") or _USUAL_USER
        # Hadoop's own settings have dots in their names, which TOML takes for tables unless they are quoted.
        given = {key: value for key, value in options.items() if key != "user"}
        self._arguments = {
            key: given.pop(key) for key in list(given) if "." not in key and isinstance(given[key], str)
        }
        self._settings = {
            "dfs.client.socket-timeout": str(round(timeout * 1000)),
            # One round at most: the library's pause before a second one panics outside its own threads.
            "dfs.client.failover.max.attempts": "0" if ":" in address else "1",
            "dfs.client.failover.random.order": "true",
            **dict(_flattened(given)),
        }
        self._client = self._connect()

    def entry(self, path: str) -> Entry:
        return _entry(self._ask(lambda: self._client.get_file_info(path)))

    def entries(self, folder: str) -> dict[str, Entry]:
        async def listing() -> dict[str, Entry]:
            found = {}
            async with asyncio.timeout(patience := self._timeout * NAMENODE_PATIENCE) as limit:
                async for each in self._client.list_status(folder):
                    found[each.path.rpartition("/")[2]] = _entry(each)
                    limit.reschedule(asyncio.get_running_loop().time() + patience)
            return found

        return self._run(listing, NameNodeError, None)

    def read(self, path: str, start: int, length: int) -> bytes:
        file = self._ask(lambda: self._client.read(path))
        if (length := min(length, len(file) - start)) <= 0:
            return b""
        seconds = self._timeout * READ_PATIENCE + length / SLOWEST_BYTES_PER_SECOND
        return self._run(lambda: file.read_range(start, length), TransferError, seconds)

    def write(self, path: str, data: bytes, copies: int | None) -> None:
        options = WriteOptions()
        options.replication, options.permission = copies, FILE_MODE
        file = self._ask(lambda: self._client.create(path, options))

        async def send() -> None:
            await file.write(data)
            try:
                await file.hsync()
            except RuntimeError as error:
                if "erasure-coded" not in str(error):  # such a file cannot be synced
                    raise
            await file.close()

        self._run(send, TransferError, self._timeout + len(data) / SLOWEST_BYTES_PER_SECOND)

    def set_copies(self, path: str, copies: int) -> None:
        self._ask(lambda: self._client.set_replication(path, copies))

    def rename(self, path: str, target: str) -> None:
        self._ask(lambda: self._client.rename(path, target, overwrite=True))

    def delete(self, path: str) -> None:
        self._ask(lambda: self._client.delete(path))

    def troubles(self, scratch: str) -> Message | None:
        try:
            self.write(scratch, b"longline", CHECKED_COPIES)
        except TransferError:
            return Message(
                "hdfs-some-datanode-silent",
                "answers, but some DataNode cannot be reached; `hdfs dfsadmin -report` names it",
            )
        except RefusedError:  # a quota may not allow so many copies
            pass
        return None

    def _connect(self) -> AsyncClient:
        try:
            return AsyncClient(f"hdfs://{self._address}", self._settings, **self._arguments)
        except RuntimeError as error:
            raise ValueError(
                Message(
                    "hdfs-unknown-service",
                    "give the NameNode's port, or Hadoop's settings for the name service in HADOOP_CONF_DIR ({cause})",
                    cause=error,
                )
            ) from None

    def _ask(self, call: Callable[[], Awaitable[T]]) -> T:
        return self._run(call, NameNodeError, self._timeout * NAMENODE_PATIENCE)

    def _run(self, call: Callable[[], Awaitable[T]], failure: type[HdfsError], seconds: float | None) -> T:
        """Await a call on fsspec's event loop. The library's blocking client has no time limit for a NameNode."""

        async def limited() -> T:
            self._name_user()
            return await asyncio.wait_for(call(), seconds)

        try:
            return asyncio.run_coroutine_threadsafe(limited(), get_loop()).result()
        except FileNotFoundError:
            raise
        except BaseException as error:
            if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
                raise
            translated = self._translated(str(error) or "timed out", failure)
        if isinstance(translated, NameNodeError):
            # The old client would wait on the same connection, and ask a service's NameNodes in the same order.
            self._client = self._connect()
        raise translated

    def _name_user(self) -> None:
        """Put the user into the environment, which is where the library looks each time that it connects."""
        if (self._user or _USER in os.environ) and os.environ.get(_USER) != self._user:
            os.environ[_USER] = self._user or getpass.getuser()

    def _translated(self, text: str, failure: type[HdfsError]) -> Exception:
        if remote := _REMOTE_ERROR.match(text):
            return failure_of(remote[1], remote[2].replace('\\"', '"'), failure)
        if text.startswith(_LASTING_ERRORS):
            return RefusedError(text)
        brief = text.partition(": [")[0]  # a dump of each DataNode follows
        return failure(f"{self._address}: {brief}")


def _entry(status: Any) -> Entry:
    return Entry(status.length, status.replication or 0, status.isdir)


def _flattened(options: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in options.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", str(value).lower() if isinstance(value, bool) else str(value)
