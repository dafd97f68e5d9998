"""The arguments and options that several commands share."""

import sys
from collections.abc import Iterable
from glob import glob
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from longline.cli.log_lines import show_each_step

if TYPE_CHECKING:
    from longline.engine import Longline

HomeOption = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR", help="Where topics and data are kept; else $LONGLINE_HOME, else your data folder."
    ),
]
TopicArgument = Annotated[str, typer.Argument(metavar="TOPIC", help="The topic's name.")]
SeedOption = Annotated[list[str] | None, typer.Option(metavar="URL", help="Add a page to start from.")]
KeywordOption = Annotated[
    list[str] | None, typer.Option(metavar="WORD", help="Add a keyword; WORD^2 counts double.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
VerboseOption = Annotated[
    bool, typer.Option("--verbose", "-v", callback=show_each_step, help="Log each fetch and decision.")
]
MassRemovalOption = Annotated[
    bool, typer.Option("--mass-removal", help="Drop what its source no longer has, however much that is.")
]


def open_home(context: typer.Context, home: Path | None) -> "Longline":
    """Open the home until the command ends. `--home` may stand before the command's name or after it."""
    from longline.engine import Longline

    return context.with_resource(Longline(home or context.find_root().params["home"]))


def with_wildcards_expanded(paths: Iterable[str]) -> list[str]:
    """Expand * and ? in paths on Windows, whose shells leave that to each program. What matches nothing stays."""
    if sys.platform != "win32":
        return list(paths)
    return [match for path in paths for match in _matches(path) or [path]]


def _matches(path: str) -> list[str]:
    if "://" in path or not {"*", "?"} & set(path):
        return []
    pattern = str(Path(path).expanduser()).replace("[", "[[]")  # a bracket is part of a name there
    return sorted(glob(pattern, recursive=True))  # noqa: PTH207 (Path.glob takes no absolute pattern)


def query_of(words: list[str] | None) -> str:
    """Join a command's words into a query. It may have -word, but an unknown --option is a typing mistake."""
    unknown_options = [word for word in words or () if word.startswith("--") and word[2:3].isalpha()]
    if unknown_options and "--" not in sys.argv:
        raise typer.BadParameter(f"no such option: {unknown_options[0]}")
    return " ".join(words or ())
