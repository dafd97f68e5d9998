"""One page that the owner has named, fetched outside any crawl."""

import asyncio

from longline.errors import SourceError
from longline.fetch.client import Client
from longline.fetch.host import PoliteHost
from longline.fetch.pacing import HostRestingError, Pacer
from longline.fetch.results import Failure, Redirect
from longline.model import Response
from longline.settings.topic import TopicSettings
from longline.urls import host_of


async def fetch_named(settings: TopicSettings, url: str, obey_robots: bool = True) -> Response:
    """Its host is trusted as a seed's is; where it redirects to is not."""
    address, crawl = url, settings.crawl
    async with Client(settings.model_copy(update={"seeds": [*settings.seeds, url]})) as client:
        host = PoliteHost(client, Pacer(crawl.delay, 0, 0), 1, {})
        for _ in range(crawl.max_redirects + 1):
            try:
                result = await (
                    host.fetch(address, _at_once) if obey_robots else client.get(address, lambda: None)
                )
            except HostRestingError:
                raise SourceError(f"{host_of(address)} asks for too long a wait between requests") from None
            if isinstance(result, Failure):
                raise SourceError(f"cannot fetch {url}: {result.decision.reason}")
            if not isinstance(result, Redirect):
                return result
            address = result.target
    raise SourceError(f"cannot fetch {url}: it redirects more than {crawl.max_redirects} times")


async def _at_once() -> None:
    await asyncio.sleep(0)
