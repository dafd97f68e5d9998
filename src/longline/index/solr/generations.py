"""The collections behind one alias. The alias names the current one, and holds its description."""

import json
import time
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import Any
from uuid import uuid4
from zipfile import ZipFile

from longline.errors import StoreError
from longline.index.solr.client import WRITE_RETRY_SECONDS, Solr
from longline.logs import get_logger
from longline.settings.backends import IndexOptions

REMEMBER_SECONDS = 1.0  # an alias is looked up at most this often
XML_FOLDER = Path(__file__).parent

_log = get_logger(__name__)


class Generations:
    """The making, swapping and deleting of one index's collections."""

    def __init__(self, urls: Sequence[str], options: IndexOptions, key: str) -> None:
        self.solr = Solr(urls)
        self.alias = f"longline_{key}"
        self._options = options
        self._seen: tuple[float, Any] = (-REMEMBER_SECONDS, None)
        self._knows_nodes = False

    def description(self) -> Any:
        """Return what the current collection was last described with, or None if there is none."""
        moment, description = self._seen
        if description is None or time.monotonic() - moment > REMEMBER_SECONDS:
            self._knows_nodes = self._knows_nodes or bool(self.solr.status())
            written = self.solr.admin("LISTALIASES").get("properties", {}).get(self.alias, {}).get("schema")
            self._seen = time.monotonic(), (description := json.loads(written) if written else None)
        return description

    def describe(self, description: object) -> None:
        self.solr.ask(
            "admin/collections",
            {"action": "ALIASPROP", "name": self.alias, "property.schema": json.dumps(description)},
            retry_seconds=WRITE_RETRY_SECONDS,
        )
        self._seen = (-REMEMBER_SECONDS, None)

    def swap_in(self, collection: str, description: object) -> None:
        """Make a collection the current one, and delete the others."""
        self.solr.admin("CREATEALIAS", WRITE_RETRY_SECONDS, name=self.alias, collections=collection)
        self.describe(description)
        self._delete(apart_from=collection)

    def erase(self) -> None:
        self.solr.admin("DELETEALIAS", name=self.alias)
        self._seen = (-REMEMBER_SECONDS, None)
        self._delete(apart_from=None)

    def create(self, configuration: str, schema_xml: str) -> str:
        """Create an empty collection, after uploading its configuration if needed, and return its name."""
        if configuration not in self.solr.ask("admin/configs", {"action": "LIST"})["configSets"]:
            with ZipFile(packed := BytesIO(), "w") as archive:
                archive.write(XML_FOLDER / "solrconfig.xml", "solrconfig.xml")
                archive.writestr("managed-schema.xml", schema_xml)
            upload = {"action": "UPLOAD", "name": configuration, "overwrite": "true"}
            self.solr.ask("admin/configs", upload, ("application/octet-stream", packed.getvalue()))
        deadline = time.monotonic() + WRITE_RETRY_SECONDS
        # A node that has just died is listed as live for a while, and a second try needs a new name.
        while True:
            name, nodes = f"{self.alias}_{uuid4().hex[:8]}", len(self.solr.status()["live_nodes"])
            layout = {
                "numShards": self._options.shards,
                "replicationFactor": min(self._options.replicas, nodes),
            }
            try:
                self.solr.admin(
                    "CREATE",
                    0,
                    name=name,
                    waitForFinalState="true",
                    **layout,
                    **{"collection.configName": configuration},
                )
            except StoreError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(REMEMBER_SECONDS)
            else:
                return name

    def write(self, collection: str, message: object) -> None:
        body = json.dumps(message, ensure_ascii=False).encode(errors="replace")
        self.solr.ask(f"{collection}/update", {}, ("application/json", body), WRITE_RETRY_SECONDS)

    def select(self, **parameters: object) -> dict[str, Any]:
        # A node that has lost ZooKeeper, or a shard with no replica left, makes it fail rather than answer in part.
        return self.solr.ask(f"{self.alias}/select", {"shards.tolerant": "requireZkConnected", **parameters})

    def _delete(self, apart_from: str | None) -> None:
        for name in self.solr.admin("LIST")["collections"]:
            if name.startswith(f"{self.alias}_") and name != apart_from:
                try:
                    self.solr.admin("DELETE", 0, name=name)
                except StoreError as error:  # as while a node is down; the next rebuild tries again
                    _log.warning("the old collection %s was not deleted: %s", name, error)
