"""HDFS through WebHDFS, for webhdfs:// addresses.

fsspec's client gives the session, with its ways to sign in. Its calls are not used, since they have no time
limit, know no second DataNode, and take an error's text for data.
"""

import json
import socket
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from io import BytesIO
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote, urlsplit

from fsspec.implementations.webhdfs import WebHDFS
from requests import RequestException, Response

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

SHUN_SECONDS = 60.0  # for which a DataNode that has failed is not used, if the NameNode offers another
MAX_OFFERS = 8  # that are asked for in search of one that is not shunned
CHECKED_AT_ONCE = 32  # DataNodes


class WebNameNode:
    """The `NameNode` at an HTTP port, or an HttpFS gateway."""

    def __init__(self, address: str, timeout: float, options: Mapping[str, Any]) -> None:
        where = urlsplit(f"//{address}")
        place = {"host": address.removesuffix(f":{where.port}")} | (
            {"port": where.port} if where.port else {}
        )
        self._client = WebHDFS(**{**options, **place}, skip_instance_cache=True)
        self._timeout = timeout
        self._failed_at: dict[str, float] = {}  # by DataNode

    def entry(self, path: str) -> Entry:
        return _entry(self._status(path))

    def entries(self, folder: str) -> dict[str, Entry]:
        listed = self._value(self._ask("GET", folder, "LISTSTATUS"), "FileStatuses")["FileStatus"]
        return {each["pathSuffix"]: _entry(each) for each in listed}

    def read(self, path: str, start: int, length: int) -> bytes:
        offer = self._offer("GET", path, "OPEN", offset=start, length=length)
        # A gateway sends the bytes itself.
        return (self._follow(offer, "GET") if offer.is_redirect else offer).content

    def write(self, path: str, data: bytes, copies: int | None) -> None:
        # Hadoop before 2.8 ignores the flag that has the DataNodes sync their disks.
        wanted = {"replication": copies, "permission": f"{FILE_MODE:o}", "createflag": "create,sync_block"}
        if not (offer := self._offer("PUT", path, "CREATE", **wanted)).is_redirect:
            raise _not_webhdfs(offer)
        self._follow(offer, "PUT", data)
        # Hadoop before 2.8 reports success even if the file could not be finished, and keeps the cause to itself.
        status = self._status(path)
        if status["length"] != len(data):
            self._refuse_if_over_quota(path, status["blockSize"] * status["replication"])
            raise TransferError(
                Message(
                    "hdfs-write-short",
                    "{found:,} of {expected:,} bytes were stored",
                    found=status["length"],
                    expected=len(data),
                )
            )

    def set_copies(self, path: str, copies: int) -> None:
        self._ask("PUT", path, "SETREPLICATION", replication=copies)

    def rename(self, path: str, target: str) -> None:
        answer = self._ask("PUT", path, "RENAME", destination=target, renameoptions="OVERWRITE")
        if answer.content and not self._value(answer, "boolean"):  # HttpFS ignores the option
            self.entry(path)
            self.delete(target)
            self._ask("PUT", path, "RENAME", destination=target)

    def delete(self, path: str) -> None:
        self._value(self._ask("DELETE", path, "DELETE"), "boolean")

    def troubles(self, scratch: str) -> Message | None:
        nodes = self._datanodes()
        with ThreadPoolExecutor(CHECKED_AT_ONCE) as pool:
            answers = list(pool.map(self._answers, nodes))
        if silent := [urlsplit(node).netloc for node, is_up in zip(nodes, answers, strict=True) if not is_up]:
            return Message(
                "hdfs-datanodes-silent",
                "answers, but {count} of {total} DataNodes cannot be reached: {nodes}",
                count=len(silent),
                total=len(nodes),
                nodes=sorted(silent),
            )
        return None

    def _status(self, path: str) -> Any:
        return self._value(self._ask("GET", path, "GETFILESTATUS"), "FileStatus")

    def _refuse_if_over_quota(self, path: str, needed: int) -> None:
        for folder in map(str, PurePosixPath(path).parents[:-1]):
            try:
                usage = self._value(self._ask("GET", folder, "GETCONTENTSUMMARY"), "ContentSummary")
            except RefusedError:  # from here up, it is not ours to look
                return
            if 0 <= usage["spaceQuota"] < usage["spaceConsumed"] + needed:
                raise RefusedError(
                    Message(
                        "hdfs-over-quota",
                        "the space quota of {folder} has no room for another block of {needed:,} bytes",
                        folder=folder,
                        needed=needed,
                    )
                )

    def _datanodes(self) -> list[str]:
        """Return the URLs of the DataNodes in service. A gateway, or a NameNode that keeps them secret, has none."""
        base = self._client.url.removesuffix("/webhdfs/v1")
        scheme = urlsplit(base).scheme
        with suppress(HdfsError, LookupError):
            query = self._client.pars | {"qry": "Hadoop:service=NameNode,name=NameNodeInfo"}
            [about] = self._value(self._send("GET", f"{base}/jmx", NameNodeError, params=query), "beans")[
                :1
            ] or [{}]
            key = "infoSecureAddr" if scheme == "https" else "infoAddr"
            live = [
                f"{name.partition(':')[0]}:{node[key].rpartition(':')[2]}"
                for name, node in json.loads(about["LiveNodes"]).items()
            ]
            dead = [
                name for name, node in json.loads(about["DeadNodes"]).items() if not node["decommissioned"]
            ]
            return [f"{scheme}://{address}/" for address in live + dead]
        return []

    def _answers(self, url: str) -> bool:
        with suppress(RequestException):
            self._client.session.get(self._mapped(url), timeout=self._timeout, allow_redirects=False)
            return True
        return False

    def _offer(self, method: str, path: str, operation: str, **parameters: object) -> Response:
        """Ask which DataNode to use, and again while it is one that has failed lately.

        The NameNode goes on offering a dead one for ten minutes.
        """
        offers = [self._ask(method, path, operation, **parameters)]
        with suppress(HdfsError, OSError):  # it has no other
            while self._last_failure(offers[-1]) and len(offers) < MAX_OFFERS:
                unwanted = socket.gethostbyname(urlsplit(offers[-1].headers["Location"]).hostname or "")
                offers.append(self._ask(method, path, operation, **parameters, excludedatanodes=unwanted))
        return min(offers, key=self._last_failure)

    def _last_failure(self, offer: Response) -> float:
        """Return when the offered DataNode failed, or 0 if it has not done so lately."""
        failed_at = self._failed_at.get(_datanode_of(offer), 0.0)
        return failed_at if time.monotonic() - failed_at < SHUN_SECONDS else 0.0

    def _follow(self, offer: Response, method: str, data: bytes = b"") -> Response:
        try:
            return self._send(
                method,
                offer.headers["Location"],
                TransferError,
                # As a stream, or the time limit would be for sending all of it.
                data=BytesIO(data) if data else None,
                headers={"Content-Type": "application/octet-stream"},
                timeout=(self._timeout, self._timeout + len(data) / SLOWEST_BYTES_PER_SECOND),
            )
        except TransferError:
            self._failed_at[_datanode_of(offer)] = time.monotonic()
            raise

    def _ask(self, method: str, path: str, operation: str, **parameters: object) -> Response:
        query = {"op": operation, **self._client.pars, **parameters}
        return self._send(method, self._client.url + quote(path), NameNodeError, params=query)

    def _send(self, method: str, url: str, failure: type[HdfsError], **options: Any) -> Response:
        """Make one request, and raise unless it succeeds. `failure` is the kind for an error that may pass."""
        options.setdefault("timeout", (self._timeout, self._timeout * NAMENODE_PATIENCE))
        node = urlsplit(url).netloc  # the rest may hold a token
        try:
            answer: Response = self._client.session.request(
                method, self._mapped(url), allow_redirects=False, **options
            )
        except RequestException as error:
            raise failure(f"{node}: {_first_cause(error)}") from None
        if answer.status_code < 300 or (answer.is_redirect and failure is NameNodeError):
            return answer
        with suppress(ValueError, LookupError, TypeError):
            remote = answer.json()["RemoteException"]
            raise failure_of(remote["exception"], remote.get("message") or "", failure)
        if failure is TransferError or answer.status_code >= 500 or answer.status_code in (408, 429):
            raise failure(f"{node}: {answer.status_code} {answer.reason}")
        raise _not_webhdfs(answer)

    def _mapped(self, url: str) -> str:
        """Apply the option `data_proxy`, which gives DataNodes other addresses."""
        for theirs, ours in self._client.proxy.items():
            url = url.replace(theirs, ours, 1)
        return url

    def _value(self, answer: Response, key: str) -> Any:
        try:
            return answer.json()[key]
        except (ValueError, LookupError, TypeError):
            if answer.headers.get("Content-Type", "").startswith("application/json"):  # it was cut short
                raise NameNodeError(_not_webhdfs(answer).args[0]) from None
            raise _not_webhdfs(answer) from None


def _entry(status: Mapping[str, Any]) -> Entry:
    return Entry(status["length"], status["replication"], status["type"] == "DIRECTORY")


def _datanode_of(offer: Response) -> str:
    return urlsplit(offer.headers.get("Location", "")).netloc


def _first_cause(error: BaseException) -> str:
    while earlier := error.__cause__ or error.__context__:
        error = earlier
    return str(error)


def _not_webhdfs(answer: Response) -> RefusedError:
    status = f"{answer.status_code} {answer.reason}"
    return RefusedError(
        Message(
            "hdfs-not-webhdfs",
            "the answer ({status}) is not one of WebHDFS; check the sign-in, and that this is the NameNode's HTTP port",
            status=status,
        )
    )
