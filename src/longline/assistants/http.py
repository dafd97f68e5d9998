"""Answers one request of MCP's streamable HTTP transport. Nothing is remembered between requests."""

from mcp import types
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.concurrency import run_in_threadpool
from starlette.types import Message, Receive, Scope, Send

from longline.assistants.caller import Caller
from longline.assistants.server import Call, make_server
from longline.search.deadline import LongSearchError


async def answer_http(caller: Caller, scope: Scope, receive: Receive, send: Send) -> None:
    """Send the answer as JSON, or send nothing and raise LongSearchError if it is to be asked again.

    The request's host and origin are not checked here, but by the guards that every request passes.
    """
    answer: list[Message] = []
    is_long = False

    async def run(call: Call) -> types.CallToolResult:
        nonlocal is_long
        try:
            return await run_in_threadpool(call, caller)
        except LongSearchError:  # the SDK would answer it as an internal error
            is_long = True
            return types.CallToolResult(content=[])

    async def hold(message: Message) -> None:
        answer.append(message)

    manager = StreamableHTTPSessionManager(make_server(run), json_response=True, stateless=True)
    async with manager.run():
        await manager.handle_request(scope, receive, hold)
    if is_long:
        raise LongSearchError
    for message in answer:
        await send(message)
