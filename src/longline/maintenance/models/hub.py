"""Downloading a model's files from Hugging Face or a mirror of it, with no token and no telemetry.

The hub's own client is not used, because it starts an interrupted download again from nothing.
"""

import asyncio
import errno
import os
import re
import shutil
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urljoin

import aiohttp

from longline.embedding.source import damaged, sha256_of
from longline.errors import ModelDownloadError, ModelError
from longline.fetch.failures import from_error, from_status
from longline.fetch.proxy import Proxies
from longline.fetch.tls import usual_trust
from longline.messages import Message, about
from longline.runner.control import POLL_SECONDS, Control, Progress
from longline.system.busy_files import delete_file, replace_file
from longline.urls import hash63, parse_typed

T = TypeVar("T")

HUGGING_FACE = "https://huggingface.co"
CONNECT_SECONDS = 20.0
SILENCE_SECONDS = 300.0  # a mirror may first have to fetch the file itself
TRIES = 3  # in a row that bring nothing
MAX_REDIRECTS = 5
MEGABYTE = 10**6

_SHA256 = re.compile(r"[0-9a-f]{64}")
_REFUSALS = (401, 403, 404)  # the hub answers 401 for a model that does not exist


class StoppedError(Exception):
    """The download was asked to stop. What has come so far is kept."""


class _Listing(NamedTuple):
    """What the hub says of a file. The tag of a large one is its SHA-256."""

    tag: str
    size: int | None


def endpoint_of(mirror: str | None) -> str:
    """Return the address of the mirror, else that in $HF_ENDPOINT, else that of Hugging Face."""
    typed = (mirror or os.environ.get("HF_ENDPOINT") or HUGGING_FACE).strip()
    try:
        return parse_typed(typed if ":" in typed else f"https://{typed}").rstrip("/")
    except ValueError as error:
        raise ModelError(about("mirror" if mirror else "HF_ENDPOINT", error)) from None


class HubFiles:
    """The files of a model on a hub. Each is downloaded into `folder` when it is first needed."""

    def __init__(self, name: str, endpoint: str, folder: Path, control: Control) -> None:
        self.name = name
        self._endpoint = endpoint
        self._folder = folder
        self._control = control
        self._proxies = Proxies(None)
        self._listings: dict[str, _Listing | None] = {}
        self._downloaded: set[Path] = set()

    def has(self, file: str) -> bool:
        return self._listing(file) is not None

    def sha256(self, file: str) -> str | None:
        if (listing := self._listing(file)) and _SHA256.fullmatch(listing.tag):
            return listing.tag
        return sha256_of(path) if (path := self.path(file)) else None

    def path(self, file: str) -> Path | None:
        if (listing := self._listing(file)) is None:
            return None
        # A file that has changed on the hub gets another name, so two versions are never spliced.
        path = self._folder / f"{hash63(f'{self.name} {file} {listing}'.encode()):016x}"
        if path not in self._downloaded and not (path.exists() and listing.tag):
            self._download(file, listing, part := path.with_suffix(".part"))
            if _SHA256.fullmatch(listing.tag) and sha256_of(part) != listing.tag:
                delete_file(part)
                raise damaged(self.name, file)
            self._downloaded.add(replace_file(part, path))
        return path

    def _listing(self, file: str) -> _Listing | None:
        if file not in self._listings:
            self._listings[file] = self._run(self._look_up(file))
            if file == "config.json" and self._listings[file] is None:
                raise self._refusal(404)
        return self._listings[file]

    async def _look_up(self, file: str) -> _Listing | None:
        async with self._request("HEAD", file, {}) as response:
            if response.status == 404:
                return None
            self._check(response)
            headers = response.headers
            tag = headers.get("X-Linked-Etag") or headers.get("ETag") or headers.get("Last-Modified", "")
            size = headers.get("X-Linked-Size") or (response.status == 200 and headers.get("Content-Length"))
            return _Listing(tag.removeprefix("W/").strip('"'), int(size or 0) or None)

    def _download(self, file: str, listing: _Listing, part: Path) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        if not (listing.tag and listing.size):
            delete_file(part)
        part.touch()
        if (listing.size or 0) - part.stat().st_size > shutil.disk_usage(part).free:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        failures, furthest = 0, part.stat().st_size
        while part.stat().st_size != listing.size:
            try:
                return self._run(self._receive(file, part, part.stat().st_size, listing.size))
            except ModelDownloadError:
                size = part.stat().st_size
                failures, furthest = 0 if size > furthest else failures + 1, max(size, furthest)
                if failures == TRIES:
                    raise
        return None

    async def _receive(self, file: str, part: Path, start: int, size: int | None) -> None:
        async with self._request("GET", file, {"Range": f"bytes={start}-"} if start else {}) as response:
            self._check(response)
            with part.open("ab" if response.status == 206 else "wb") as written:
                async for piece in response.content.iter_any():
                    if size and written.tell() + len(piece) > size:
                        raise damaged(self.name, file)
                    written.write(piece)
                    if size and size >= MEGABYTE:
                        self._control.report(
                            Progress("downloading", written.tell() // MEGABYTE, size // MEGABYTE)
                        )
                if size and written.tell() < size:
                    raise aiohttp.ClientPayloadError

    @asynccontextmanager
    async def _request(
        self, method: str, file: str, headers: dict[str, str]
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """Send a request and follow its redirects, each through the proxy that the system has for it."""
        url = f"{self._endpoint}/{self.name}/resolve/main/{file}"
        timeout = aiohttp.ClientTimeout(connect=CONNECT_SECONDS, sock_read=SILENCE_SECONDS)
        headers = headers | {"User-Agent": "Longline", "Accept-Encoding": "identity"}
        for _ in range(MAX_REDIRECTS):
            proxy, connector = self._proxies.for_url(url), None
            if proxy and proxy.lower().startswith("socks"):
                from longline.fetch.socks import SocksConnector

                connector, proxy = SocksConnector(proxy), None
            async with (
                aiohttp.ClientSession(connector=connector, timeout=timeout, headers=headers) as session,
                session.request(
                    method, url, proxy=proxy, ssl=usual_trust(), allow_redirects=False
                ) as response,
            ):
                # The hub describes a large file in its redirect to the storage that has it.
                is_described = method == "HEAD" and "X-Linked-Size" in response.headers
                if response.status // 100 != 3 or is_described:
                    yield response
                    return
                url = urljoin(url, response.headers.get("Location", ""))
        raise self._unreachable(Message("model-redirect-loop", "it redirects again and again"))

    def _check(self, response: aiohttp.ClientResponse) -> None:
        if response.status in _REFUSALS:
            raise self._refusal(response.status)
        if response.status >= 400:
            raise self._unreachable(from_status(response.status, None).decision.reason)

    def _run(self, request: Coroutine[Any, Any, T]) -> T:
        async def unless_stopped() -> T:
            task = asyncio.ensure_future(request)
            while not (await asyncio.wait([task], timeout=POLL_SECONDS))[0]:
                if self._control.stop.is_set():
                    raise StoppedError
            return task.result()

        try:
            return self._control.run(unless_stopped())
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            seconds = SILENCE_SECONDS if isinstance(error, aiohttp.SocketTimeoutError) else CONNECT_SECONDS
            # A crawl's remedies for these do not apply here.
            is_tls = isinstance(error, aiohttp.ClientSSLError)
            cause = Message.of(error) if is_tls else from_error(error, seconds).decision.reason
            raise self._unreachable(cause) from None

    def _unreachable(self, cause: Message) -> ModelDownloadError:
        return ModelDownloadError(
            Message(
                "model-hub-unreachable",
                "{model} cannot be downloaded from {hub}: {cause}; try again to resume, use a mirror such as "
                "https://hf-mirror.com (--mirror), or name a folder that holds the model",
                model=self.name,
                hub=self._endpoint,
                cause=cause,
            )
        )

    def _refusal(self, status: int) -> ModelDownloadError:
        return ModelDownloadError(
            Message(
                "model-hub-refuses",
                "{model} is no folder here, and {hub} does not give it out ({status}); check the name, use a "
                "mirror such as https://hf-mirror.com (--mirror), or name a folder that holds the model",
                model=self.name,
                hub=self._endpoint,
                status=status,
            )
        )
