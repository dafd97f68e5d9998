"""The `backup`, `restore` and `move` commands, which act on a whole home."""

from pathlib import Path
from typing import Annotated

import typer

from longline.cli.options import HomeOption, open_home
from longline.cli.output import out, plain, table

FileArgument = Annotated[Path, typer.Argument(metavar="FILE", help="The backup, such as longline.zip.")]


def backup(context: typer.Context, file: FileArgument, home: HomeOption = None) -> None:
    """Save the whole home to one file. Crawls and the server may go on meanwhile."""
    from longline.cli.progress import show_progress

    with show_progress() as progress:
        summary = open_home(context, home).backup(file, progress=progress)
    out.print(table(("topic", "kept"), summary.documents.items()))
    for warning in summary.warnings:
        out.print(plain(warning, "yellow"))
    out.print(
        plain(f"Wrote {summary.size / 1e6:,.1f} MB to {file}. It holds private pages and secrets.", "bold")
    )


def restore(context: typer.Context, file: FileArgument, home: HomeOption = None) -> None:
    """Make a new home from a backup. Nothing is fetched."""
    from longline.cli.progress import show_progress
    from longline.maintenance.backup import CLUSTER_SETTINGS

    engine = open_home(context, home)
    with show_progress() as progress:
        states = engine.restore(file, progress=progress)
    out.print(table(("topic", "kept", "waiting"), [(each.name, each.kept, each.waiting) for each in states]))
    out.print(plain(f"Restored to {engine.home.path}.", "bold"))
    for name in sorted(set(engine.topics()) - {each.name for each in states}):
        out.print(plain(f"The file of {name} has a mistake; `longline status {name}` names it.", "yellow"))
    if problem := engine.model.show().problem:
        out.print(plain(f"Backups leave the model's files out, so {problem}", "yellow"))
    if (engine.home.path / CLUSTER_SETTINGS).exists():
        out.print(
            f"It is embedded. Its backends are in {CLUSTER_SETTINGS}; `longline move` fills empty ones."
        )


def move(context: typer.Context, home: HomeOption = None) -> None:
    """Copy an embedded home into the backends that longline.toml names. Nothing is fetched."""
    from longline.cli.progress import INTERRUPTED, show_progress, stop_on_signal

    with stop_on_signal() as stop, show_progress() as progress:
        summary = open_home(context, home).move(progress=progress, stop=stop)
    if summary.stopped:
        out.print("Stopped. The same command resumes.")
        raise typer.Exit(INTERRUPTED)
    out.print(
        table(
            ("topic", "originals", "indexed"),
            [(name, each.originals, each.documents) for name, each in summary.topics.items()],
        )
    )
    copied = f"Copied {summary.rows:,} rows. " * bool(summary.rows)
    out.print(f"{copied}Every count agrees. The embedded data is still in place.", style="bold")
