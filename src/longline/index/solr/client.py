"""Requests to a SolrCloud, through whichever of its nodes answers."""

import json
import time
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import unquote, urlencode

import urllib3

from longline.errors import OutageError, QueryError, StoreError
from longline.messages import Message
from longline.settings.backends import without_password

READ_RETRY_SECONDS = 2.0
WRITE_RETRY_SECONDS = 90.0  # a shard takes half a minute to elect a new leader
PAUSE_SECONDS = 0.5  # between two rounds of the nodes
MAX_CAUSE_LENGTH = 300  # characters of Solr's own error that are shown; it may quote a whole query
MAX_FAILURE_LENGTH = 200  # the same for its list of the nodes that failed
ANSWER_SECONDS = 200.0
# urllib3 sends a body under the time limit for connecting, and a node with many writers is slow to take one.
_WRITING = urllib3.Timeout(connect=30, read=ANSWER_SECONDS)
_ASKING = urllib3.Timeout(connect=3, read=ANSWER_SECONDS)


class Solr:
    """A SolrCloud client that tries each known node in turn."""

    def __init__(self, urls: Sequence[str]) -> None:
        self.shown_url = without_password(urls[0])
        first = urllib3.util.parse_url(urls[0])
        self._scheme = first.scheme
        self._nodes = [str(urllib3.util.parse_url(url)._replace(auth=None)).rstrip("/") for url in urls]
        self._nodes = [node if node.count("/") > 2 else f"{node}/solr" for node in self._nodes]
        self._headers = urllib3.make_headers(basic_auth=unquote(first.auth)) if first.auth else {}
        self._pool = urllib3.PoolManager(maxsize=16, retries=False)

    def admin(
        self, action: str, retry_seconds: float = READ_RETRY_SECONDS, **parameters: object
    ) -> dict[str, Any]:
        """Call the Collections API."""
        return self.ask("admin/collections", {"action": action, **parameters}, retry_seconds=retry_seconds)

    def status(self) -> dict[str, Any]:
        """Return the cluster's status, and learn its other nodes, to turn to if the named ones fail."""
        cluster: dict[str, Any] = self.admin("CLUSTERSTATUS")["cluster"]
        live = (f"{self._scheme}://{node.replace('_solr', '/solr')}" for node in cluster["live_nodes"])
        self._nodes = list(dict.fromkeys([*self._nodes, *live]))
        return cluster

    def ask(
        self,
        path: str,
        parameters: Mapping[str, object],
        body: tuple[str, bytes] | None = None,
        retry_seconds: float = READ_RETRY_SECONDS,
    ) -> dict[str, Any]:
        """Send a request and return Solr's JSON, trying the nodes again for up to `retry_seconds`.

        Raise OutageError rather than give part of an answer. `body` is a content type and its bytes.
        """
        # Without expandMacros=false, ${…} in someone's query would be read as a parameter's name.
        form = urlencode({**parameters, "wt": "json", "expandMacros": "false"}, doseq=True, errors="replace")
        kind, data = body or ("application/x-www-form-urlencoded", form.encode())
        target, deadline = f"{path}?{form}" if body else path, time.monotonic() + retry_seconds
        while True:
            cause = Message("solr-no-node", "no node answers")
            for node in list(self._nodes):
                try:
                    answer = self._pool.request(
                        "POST",
                        f"{node}/{target}",
                        body=data,
                        headers={**self._headers, "Content-Type": kind},
                        timeout=_WRITING if body else _ASKING,
                    )
                except urllib3.exceptions.HTTPError as error:
                    if isinstance(error, urllib3.exceptions.SSLError):
                        cause = Message("solr-tls-failed", "TLS failed: {cause}", cause=error)
                    continue
                if isinstance(result := self._read(answer), dict):
                    self._nodes = [node, *(each for each in self._nodes if each != node)]
                    return result
                cause = result
            if time.monotonic() > deadline:
                raise OutageError(
                    Message(
                        "solr-unreachable",
                        "the index at {url} cannot be reached, or cannot answer in full: {cause}",
                        url=self.shown_url,
                        cause=cause,
                    )
                )
            time.sleep(PAUSE_SECONDS)

    def _read(self, answer: urllib3.BaseHTTPResponse) -> dict[str, Any] | Message:
        """Return a response's JSON, or the cause of a failure that another try may get past."""
        try:
            result: dict[str, Any] = json.loads(answer.data)
        except ValueError:
            cause = Message(
                "solr-not-solr", "it answered {status}, and not as Solr does", status=answer.status
            )
        else:
            if answer.status == 200 and "error" not in result:
                if result.get("responseHeader", {}).get("partialResults"):
                    return Message("solr-partial", "a part of it did not answer")
                return (
                    Message.of(str(result["failure"])[:MAX_FAILURE_LENGTH]) if "failure" in result else result
                )
            cause = _cause_in(result, answer.status)
        if answer.status in (400, 401, 403):
            raise StoreError(
                Message("solr-refused", "the index at {url}: {cause}", url=self.shown_url, cause=cause)
            )
        return cause


def _cause_in(result: dict[str, Any], status: int) -> Message:
    """Return the cause that an error response gives. Raise QueryError if it is the query's length."""
    if not (said := result.get("error", {}).get("msg")):
        return Message("solr-status", "it answered {status}", status=status)
    said = " ".join(str(said).split())
    if "maxClauseCount" in said or "boolean clauses" in said:
        raise QueryError(Message("solr-query-too-long", "the query is too long for this index; shorten it"))
    return Message.of(said[:MAX_CAUSE_LENGTH])
