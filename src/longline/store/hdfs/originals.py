"""Segments as files on HDFS."""

import json
import random
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

from longline.errors import RefusalError, SettingsError
from longline.messages import Message, about
from longline.store.hdfs.cluster import HdfsCluster
from longline.store.hdfs.protocol import Entry
from longline.store.originals import Location, try_out

SAMPLED_FOLDERS = 8  # by a check
SAMPLED_SEGMENTS = 24


class HdfsOriginals:
    """One topic's segments on HDFS."""

    def __init__(self, url: str, options: Mapping[str, Any], key: str) -> None:
        try:
            self._cluster = _cluster_at(url, json.dumps(options))
            self._root = urlsplit(url).path.rstrip("/")
        except (ValueError, TypeError) as error:
            raise SettingsError(about("backends.originals", error)) from None
        self._folder = f"{self._root}/{key}"

    def put(self, segment: str, data: bytes) -> None:
        self._cluster.write(f"{self._folder}/{segment}", data)

    def read(self, location: Location) -> bytes:
        return self._cluster.read(self._folder, location)

    def sizes(self) -> dict[str, int]:
        return {name: each.size for name, each in self._entries(self._folder).items() if not each.is_folder}

    def delete(self, segment: str) -> None:
        self._cluster.call(lambda node: node.delete(f"{self._folder}/{segment}"))

    def check(self) -> Message | None:
        """Also read from stored segments, since a NameNode answers even when their DataNodes are gone."""
        try_out(self)
        with ThreadPoolExecutor(SAMPLED_SEGMENTS) as pool:
            list(pool.map(self._read_if_ours, self._sample()))
        scratch = f"{uuid4().hex}.part"
        try:
            return self._cluster.call(lambda node: node.troubles(f"{self._folder}/{scratch}"))
        finally:
            self.delete(scratch)

    def _sample(self) -> list[Location]:
        """Return the last bytes of some segments of any topic, named from the root."""
        folders = [name for name, each in self._entries(self._root or "/").items() if each.is_folder]
        ends = []
        for folder in random.sample(folders, min(len(folders), SAMPLED_FOLDERS)):
            with suppress(RefusalError):  # it is someone else's
                ends += [
                    Location(f"{folder}/{name}", each.size - 1, 1)
                    for name, each in self._entries(f"{self._root}/{folder}").items()
                    if name.endswith(".warc.gz") and each.size
                ]
        return random.sample(ends, min(len(ends), SAMPLED_SEGMENTS))

    def _read_if_ours(self, location: Location) -> None:
        with suppress(FileNotFoundError, RefusalError):
            self._cluster.read(self._root, location)

    def _entries(self, folder: str) -> dict[str, Entry]:
        with suppress(FileNotFoundError):  # the first write makes it
            return self._cluster.call(lambda node: node.entries(folder))
        return {}


@cache
def _cluster_at(url: str, options: str) -> HdfsCluster:
    """Return the cluster that a process's topics share, with its connections and what is known to fail."""
    return HdfsCluster(url, json.loads(options))
