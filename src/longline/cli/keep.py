"""The `topic keep-list` command."""

from typing import Annotated

import typer

from longline.cli.options import HomeOption, TopicArgument, open_home
from longline.cli.output import out, plain


def keep_list(
    context: typer.Context,
    topic: TopicArgument,
    urls: Annotated[
        list[str] | None, typer.Argument(metavar="[URL]...", help="Pages that show lists.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Judge their items by their words again.")] = False,
    home: HomeOption = None,
) -> None:
    """Keep all of a list's items, now and in future. It prints the lists that are kept whole."""
    teacher = open_home(context, home).teach(topic)
    for url in urls or ():
        teacher.keep_list(url, not undo)
    out.print(plain("\n".join(teacher.kept_lists()) or "No list is kept whole."))
