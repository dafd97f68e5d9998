"""The route at which assistants search, by the Model Context Protocol."""

from collections.abc import Awaitable, Callable
from functools import partial

from fastapi import APIRouter, Response
from starlette.types import Receive, Scope, Send

from longline.assistants.caller import Caller
from longline.messages import Message
from longline.web.fair_share import MCP_PATH
from longline.web.visitor import AnyVisitor

TOKEN_ADVICE = Message(
    "mcp-http-token-advice",
    "for private ones, make an API token on your account's page, and have the assistant send the header "
    "`Authorization: Bearer TOKEN`",
)

router = APIRouter()


class _Delegated(Response):
    """A response that an ASGI application makes, which also reads the request's body."""

    def __init__(self, app: Callable[[Scope, Receive, Send], Awaitable[None]]) -> None:
        super().__init__()
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app(scope, receive, send)


@router.post(MCP_PATH)
def mcp(visitor: AnyVisitor) -> Response:
    """Answer one MCP message. A session's cookie counts for nothing, since a browser sends it unasked."""
    from longline.assistants.http import answer_http  # the server starts without the SDK

    caller = Caller(
        visitor.engine, visitor.token, visitor.root_url, visitor.deadline, visitor.client, TOKEN_ADVICE
    )
    return _Delegated(partial(answer_http, caller))
