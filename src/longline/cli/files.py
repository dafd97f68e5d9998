"""The `add`, `sync` and `remove` commands."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from longline.cli.options import (
    HomeOption,
    MassRemovalOption,
    TopicArgument,
    VerboseOption,
    open_home,
    with_wildcards_expanded,
)
from longline.cli.output import counted, err, out, plain, table
from longline.model import is_upload, is_web_page
from longline.urls import path_in

if TYPE_CHECKING:
    from longline.ingest.ingester import AddSummary

REMARKS_SHOWN = 20  # a table can have a remark for every row


def add(
    context: typer.Context,
    arguments: Annotated[
        list[str], typer.Argument(metavar="TOPIC PATH...", help="With --classify, only the paths.")
    ],
    classify: Annotated[
        bool, typer.Option("--classify", help="File each document under the topics that it fits.")
    ] = False,
    rows: Annotated[bool, typer.Option("--rows", help="Take a CSV file as one document a row.")] = False,
    key: Annotated[str | None, typer.Option(metavar="COLUMN", help="The column that names a row.")] = None,
    mass_removal: MassRemovalOption = False,
    verbose: VerboseOption = False,
    home: HomeOption = None,
) -> None:
    """Add files, folders and archives. Adding them again takes only what has changed."""
    from longline.cli.progress import show_progress, stop_on_signal

    if not classify and len(arguments) < 2:
        raise typer.BadParameter("give a topic, then at least one path")
    engine = open_home(context, home)
    with stop_on_signal() as stop, show_progress() as progress:
        if classify:
            summary = engine.classify(
                with_wildcards_expanded(arguments), rows=rows, key=key, progress=progress, stop=stop
            )
        else:
            summary = engine.add(
                arguments[0],
                with_wildcards_expanded(arguments[1:]),
                rows=rows,
                key=key,
                mass_removal=mass_removal,
                progress=progress,
                stop=stop,
            )
    if by_topic := Counter(topic for topics in summary.filed.values() for topic in topics):
        out.print(table(("topic", "documents"), by_topic.most_common()))
    for url in (url for url, topics in summary.filed.items() if not topics):
        out.print(plain(f"Fits no topic: {path_in(url)}"))
    _print_summary_and_exit(summary)


def sync(
    context: typer.Context,
    topic: TopicArgument,
    mass_removal: MassRemovalOption = False,
    verbose: VerboseOption = False,
    home: HomeOption = None,
) -> None:
    """Take in the inserts, updates and deletions in the topic's databases."""
    from longline.cli.progress import show_progress, stop_on_signal

    with stop_on_signal() as stop, show_progress() as progress:
        summary = open_home(context, home).sync(
            topic, mass_removal=mass_removal, progress=progress, stop=stop
        )
    _print_summary_and_exit(summary)


def _print_summary_and_exit(summary: "AddSummary") -> NoReturn:
    from longline.cli.progress import INTERRUPTED

    for url, remark in summary.remarks[:REMARKS_SHOWN]:
        err.print(plain("left out:", "bold yellow"), plain(f"{path_in(url)}: {remark}"))
    if summary.remarks[REMARKS_SHOWN:]:
        err.print(f"… and {len(summary.remarks) - REMARKS_SHOWN:,} more values were left out.")
    for url, part in summary.unread:
        err.print(plain("partly read:", "bold yellow"), plain(f"{path_in(url)}: {part}"))
    for url, reason in summary.unkept:
        err.print(plain("not searchable:", "bold yellow"), plain(f"{path_in(url)}: {reason}"))
    for url, cause in summary.failures:
        err.print(plain("failed:", "bold red"), plain(f"{path_in(url)}: {cause}"))
    for cause in summary.unsent:
        err.print(plain("warning:", "bold yellow"), plain(cause))
    counts = {
        "updated": summary.updated,
        "unchanged": summary.unchanged,
        "dropped": summary.dropped,
        "only partly read": len(dict(summary.unread)),
        "failed": len(summary.failures),
    }
    others = "".join(f", {count:,} {name}" for name, count in counts.items() if count)
    out.print(f"{counted(summary.added, 'document')} added{others}.", style="bold")
    if summary.dropped:
        out.print("What was dropped is out of search, and stays stored for 30 days in case it comes back.")
    if summary.removed:
        out.print(
            f"Left out {len(summary.removed):,} that you removed; `longline remove --undo` lets them back in."
        )
    if summary.stopped:
        out.print("Stopped. The same command resumes.")
    raise typer.Exit(INTERRUPTED if summary.stopped else int(bool(summary.failures)))


def remove(
    context: typer.Context,
    topic: TopicArgument,
    targets: Annotated[
        list[str], typer.Argument(metavar="URL|PATH...", help="A folder or archive takes all in it.")
    ],
    undo: Annotated[
        bool, typer.Option("--undo", help="Let them back in at the next crawl, add or sync.")
    ] = False,
    verbose: VerboseOption = False,
    home: HomeOption = None,
) -> None:
    """Take documents out of a topic, and keep them out."""
    engine, targets = open_home(context, home), with_wildcards_expanded(targets)
    if undo:
        out.print(f"The next crawl, add or sync may take in {engine.undo_removal(topic, targets):,} again.")
    else:
        redirects = {each: engine.why(topic, each).redirects_to for each in targets if is_web_page(each)}
        out.print(f"Removed {counted(engine.remove(topic, targets), 'document')}.")
        for url in filter(redirects.get, redirects):
            out.print(plain(f"{url} redirects to {redirects[url]}, which stays unless you name it too."))
    if any(map(is_upload, targets)):
        out.print("An upload's removal is final: only uploading it again brings it back.")
