"""Serves the tools on standard input and output, to an assistant that runs on the same computer."""

import asyncio
from contextlib import closing

from mcp import types
from mcp.server.stdio import stdio_server

from longline.assistants.caller import Caller
from longline.assistants.server import Call, make_server
from longline.engine import Longline
from longline.logs import get_logger
from longline.messages import Message
from longline.runner.control import start_thread
from longline.search.deadline import SEARCH_SECONDS, Deadline

TOKEN_ADVICE = Message(
    "mcp-stdio-token-advice",
    "for private ones, set LONGLINE_TOKEN in the assistant's settings for this server to a token from "
    "`longline user token NAME` (`longline user add NAME --topic TOPIC` makes the account)",
)

_log = get_logger(__name__)


def serve_stdio(engine: Longline, token: str) -> None:
    """Answer until standard input ends, with the rights of the token's user, or else of a stranger.

    Whoever starts this could read the home's files, but what an assistant reads goes to its vendor.
    """
    settings = engine.runtime.settings.server
    root_url = (settings.public_url or f"http://localhost:{settings.port}").rstrip("/")

    def new_caller() -> Caller:
        return Caller(engine, token, root_url, Deadline(SEARCH_SECONDS, is_long=True), "stdio", TOKEN_ADVICE)

    async def run(call: Call) -> types.CallToolResult:
        caller = new_caller()
        try:
            return await asyncio.to_thread(call, caller)
        finally:
            caller.deadline.abandon()  # which stops a search whose call was cancelled

    async def serve() -> None:
        server = make_server(run)
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    if (first := new_caller()).has_wrong_token or not first.topics():
        _log.warning("%s", first.access_advice)
    start_thread(engine.model.load)
    with closing(engine.start_query_log()) as engine.search_service.log:
        asyncio.run(serve())
