"""The tools as a server of the official MCP SDK. The SDK takes half a second to import, so load this late."""

from collections.abc import Awaitable, Callable, Mapping
from functools import cache
from importlib.metadata import version
from inspect import cleandoc
from typing import Any

from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from pydantic import BaseModel, ValidationError
from pydantic.json_schema import GenerateJsonSchema

from longline.assistants.caller import Caller
from longline.assistants.tools import INSTRUCTIONS, TOOLS, Tool
from longline.errors import LonglineError, QueryError, StoreError, UnknownTopicError
from longline.logs import get_logger
from longline.messages import Message, about, joined
from longline.search.deadline import DeadlineError
from longline.settings.problems import describe_problem

Call = Callable[[Caller], types.CallToolResult]  # one call to a tool, which blocks until it has its result

_VERSION = version("longline")

_log = get_logger(__name__)


def make_server(run: Callable[[Call], Awaitable[types.CallToolResult]]) -> Server[Any]:
    """Return a server that hands each call to `run`, which says who the caller is and gives it a thread."""

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(_descriptions().values()))

    async def call_tool(
        _: ServerRequestContext[Any], asked: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if (tool := TOOLS.get(asked.name)) is None:
            raise MCPError(
                types.INVALID_PARAMS, Message("mcp-no-such-tool", "the tools are {names}", names=list(TOOLS))
            )
        return await run(lambda caller: _result(tool, asked.arguments or {}, caller))

    return Server(
        "longline",
        version=_VERSION,
        title="Longline",
        instructions=INSTRUCTIONS,
        get_tool_input_schema=lambda name: _descriptions()[name].input_schema if name in TOOLS else None,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _result(tool: type[Tool], arguments: Mapping[str, Any], caller: Caller) -> types.CallToolResult:
    """Run a tool. A failure is a result too, so that the model reads it and can mend its call."""
    try:
        answer = _parsed(tool, arguments).run(caller)
    except (LonglineError, OSError) as error:
        return types.CallToolResult(content=[types.TextContent(text=_explain(error, caller))], is_error=True)
    return types.CallToolResult(
        content=[types.TextContent(text=answer.model_dump_json(exclude_defaults=True))],
        structured_content=answer.model_dump(mode="json", exclude_defaults=True),
    )


def _parsed(tool: type[Tool], arguments: Mapping[str, Any]) -> Tool:
    try:
        return tool.model_validate(arguments)
    except ValidationError as error:
        raise QueryError(
            joined(about(each["loc"][0], describe_problem(each)) for each in error.errors())
        ) from None


def _explain(error: Exception, caller: Caller) -> Message:
    """Return as much of an error's message as the caller may see."""
    if isinstance(error, QueryError | DeadlineError):
        return Message.of(error)
    if isinstance(error, UnknownTopicError):
        # A private topic gets the same answer as an unknown one, so that not even its name is given away.
        advice = Message(
            "mcp-no-such-topic", "no such topic; the topics tool lists those that you may search"
        )
        return advice if caller.is_admin else joined([advice, caller.access_advice])
    _log.error("%s", error)
    if not isinstance(error, StoreError | OSError) and caller.is_admin:
        return Message.of(error)
    return Message("server-see-log", "the server's log has the cause")


@cache
def _descriptions() -> dict[str, types.Tool]:
    """Return what a client is told of each tool."""
    hints = types.ToolAnnotations(
        read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False
    )
    return {
        name: types.Tool(
            name=name,
            title=tool.title,
            description=cleandoc(tool.__doc__ or ""),
            input_schema=_schema_of(tool),
            output_schema=_schema_of(tool.answer),
            annotations=hints,
        )
        for name, tool in TOOLS.items()
    }


class _ShortSchema(GenerateJsonSchema):
    """Leaves out titles, which only repeat the fields' names, and defaults of null."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def default_schema(self, schema: Any) -> dict[str, Any]:
        made = super().default_schema(schema)
        return {key: value for key, value in made.items() if (key, value) != ("default", None)}


def _schema_of(model: type[BaseModel]) -> dict[str, Any]:
    schema = model.model_json_schema(schema_generator=_ShortSchema)
    return {key: value for key, value in schema.items() if key not in ("title", "description")}
