"""Posting an alert to a topic's `alerts.webhook`."""

import asyncio
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, Literal

from longline.channels import failures, refusals
from longline.channels.secrecy import masked
from longline.channels.text import for_chat, one_line
from longline.errors import DeliveryError
from longline.messages import Message

WEBHOOK_SECONDS = 10.0

AlertFormat = Literal["json", "wecom", "dingtalk"]

_ERRORS = {"wecom": refusals.WECOM, "dingtalk": refusals.DINGTALK}


def post_alert(address: str, format: AlertFormat, body: Mapping[str, Any]) -> None:
    """Post an alert as it is, or its `text` as a chat message. Raise DeliveryError if it is not taken."""
    if format != "json":
        body = {"msgtype": "text", "text": {"content": for_chat(one_line(body["text"]))}}
    with ThreadPoolExecutor(1) as thread:  # the caller's may be running a loop already
        error = thread.submit(asyncio.run, _post(address, format, body)).result()
    if error:
        raise error


async def _post(address: str, format: AlertFormat, body: Mapping[str, Any]) -> DeliveryError | None:
    import aiohttp

    from longline.fetch.failures import from_error
    from longline.fetch.proxy import Proxies
    from longline.fetch.tls import usual_trust

    try:
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(WEBHOOK_SECONDS)) as session,
            session.post(
                address,
                json=dict(body),
                allow_redirects=False,
                ssl=usual_trust(),
                proxy=Proxies(None).for_url(address),
            ) as response,
        ):
            if response.status >= 300:
                pause = failures.from_status(response.status, response.headers.get("Retry-After")).retry_after
                return DeliveryError(
                    Message("webhook-status", "it answered {status}", status=response.status), pause
                )
            if format == "json":
                return None
            await response.json(content_type=None)  # raises if it is not the service that answers
            return _ERRORS[format].refusal_in(await response.read(), partial(masked, address=address))
    except (aiohttp.ClientError, OSError, ValueError, IndexError) as error:
        return DeliveryError(
            from_error(error, WEBHOOK_SECONDS).decision.reason
        )  # aiohttp's words hold the address
