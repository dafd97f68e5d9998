"""The `mcp` command."""

import os
from contextlib import suppress

import typer

from longline.cli.options import HomeOption, open_home


def mcp(context: typer.Context, home: HomeOption = None) -> None:
    """Let an assistant search, by MCP on standard input and output.

    It gets the public topics. For private ones, set LONGLINE_TOKEN to a token from `longline user token`.
    """
    from longline.assistants.stdio import serve_stdio

    # The token is no option, since other users of the computer could see an argument.
    with suppress(KeyboardInterrupt):
        serve_stdio(open_home(context, home), os.environ.get("LONGLINE_TOKEN", "").strip())
