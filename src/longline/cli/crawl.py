"""The `crawl` and `reindex` commands."""

import time
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from longline.cli.lists import print_sites
from longline.cli.options import (
    HomeOption,
    KeywordOption,
    MassRemovalOption,
    SeedOption,
    TopicArgument,
    VerboseOption,
    open_home,
)
from longline.cli.output import counted, err, fail, out, plain, table
from longline.model import Outcome

if TYPE_CHECKING:
    from longline.crawl.summary import CrawlSummary


def crawl(
    context: typer.Context,
    topic: TopicArgument,
    seed: SeedOption = None,
    keyword: KeywordOption = None,
    depth: Annotated[int | None, typer.Option(metavar="N", help="Go at most N links from a seed.")] = None,
    max_pages: Annotated[
        int | None, typer.Option(metavar="N", help="Fetch at most N pages in this run.")
    ] = None,
    refresh: Annotated[bool, typer.Option("--refresh", help="Fetch every page again, due or not.")] = False,
    mass_removal: MassRemovalOption = False,
    watch: Annotated[
        bool, typer.Option("--watch", help="Keep running, and fetch pages as they come due.")
    ] = False,
    verbose: VerboseOption = False,
    home: HomeOption = None,
) -> None:
    """Fetch what is new or due, and make it searchable. The topic is made if it is new."""
    from longline.cli.progress import INTERRUPTED, show_progress, stop_on_signal

    engine = open_home(context, home)
    with stop_on_signal() as stop, show_progress() as progress:
        start = partial(engine.watch, on_run=partial(_print_run, told=set())) if watch else engine.crawl
        summary = start(
            topic,
            seed or (),
            keyword or (),
            depth=depth,
            max_pages=max_pages,
            refresh=refresh,
            mass_removal=mass_removal,
            progress=progress,
            stop=stop,
        )
    if summary is None:
        return
    print_summary(summary)
    if summary.stopped:
        raise typer.Exit(INTERRUPTED)
    if summary.failure:
        fail(summary.failure)
        raise typer.Exit(1)


def _headline(summary: "CrawlSummary") -> str:
    unchanged = f" ({summary.unchanged:,} unchanged)" if summary.unchanged else ""
    fetched = f"Fetched {counted(summary.fetched, 'page')}{unchanged} in {summary.seconds:,.1f} s."
    dropped = f" {counted(summary.dropped, 'page')} left search." if summary.dropped else ""
    return f"{fetched}{dropped} {summary.topic} keeps {counted(summary.kept, 'page')}."


def _warnings(summary: "CrawlSummary") -> list[str]:
    resting = (each for each in summary.resting_hosts.items() if each[0] not in summary.failed_logins)
    warnings = [
        *summary.warnings,
        *(f"{host} is left for the next run: {reason}" for host, reason in resting),
    ]
    if summary.spared:
        advice = "They stay searchable until you crawl with --mass-removal"
        warnings.append(f"Much of a site is missing at once: {counted(summary.spared, 'page')}. {advice}")
    return warnings


def _print_run(summary: "CrawlSummary", told: set[str]) -> None:
    """Print one run of `--watch` as a dated line with its warnings, and the gaps that have not been `told`."""
    gaps = [gap for site in summary.sites for gap in site.gaps if gap not in told]
    told.update(gaps)
    err.print(plain(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {_headline(summary)}"))
    for warning in filter(None, [*_warnings(summary), *gaps, summary.failure]):
        err.print(plain(f"  {warning}.", "yellow"))


def print_summary(summary: "CrawlSummary") -> None:
    """Print a crawl's counts by outcome, its warnings, and what to do next."""
    out.print(plain(_headline(summary), "bold"))
    shown = [outcome for outcome in Outcome if summary.totals[outcome] or summary.outcomes[outcome]]
    rows = [(outcome, summary.outcomes[outcome] or "", summary.totals[outcome]) for outcome in shown]
    out.print(table(("outcome", "this run", "in all"), rows))
    print_sites(summary.sites)
    if summary.outside_hosts:
        out.print("Outside hosts most linked to (add one as a seed to crawl it):")
        out.print(table(("", ""), summary.outside_hosts))
    for warning in _warnings(summary):
        out.print(plain(f"{warning}.", "yellow"))
    if summary.why_nothing_kept and not summary.failed_logins:
        out.print(plain(f"Nothing was kept: {summary.why_nothing_kept}.", "yellow"))
    if summary.stopped:
        out.print("Stopped. The same command resumes.")
    elif summary.waiting:
        out.print(f"Still waiting: {counted(summary.waiting, 'page')}. The same command goes on.")
    elif not summary.outcomes:
        out.print("Nothing was new or due; --refresh fetches every page again.")


def reindex(
    context: typer.Context, topic: TopicArgument, verbose: VerboseOption = False, home: HomeOption = None
) -> None:
    """Read the stored pages again and build a new index. Nothing is fetched."""
    from longline.cli.progress import INTERRUPTED, show_progress, stop_on_signal

    with stop_on_signal() as stop, show_progress() as progress:
        summary = open_home(context, home).reindex(topic, progress=progress, stop=stop)
    for url, reason in summary.failures.items():
        err.print(plain(f"{url} keeps its earlier text; its original could not be read: {reason}"))
    ending = "Stopped after reading" if summary.stopped else "Read"
    out.print(
        f"{ending} {counted(summary.read, 'stored page')}. {topic} keeps {counted(summary.kept, 'page')}."
    )
    raise typer.Exit(INTERRUPTED if summary.stopped else int(bool(summary.failures)))
