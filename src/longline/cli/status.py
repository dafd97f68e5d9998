"""The `status`, `report` and `why` commands."""

from typing import TYPE_CHECKING, Annotated

import typer

from longline.cli.lists import print_sites
from longline.cli.options import HomeOption, JsonOption, TopicArgument, open_home
from longline.cli.output import counted, fail, local_time, out, plain, print_json, table
from longline.model import Presence

if TYPE_CHECKING:
    from longline.reports.status import Explanation, Status


def status(
    context: typer.Context,
    topic: Annotated[str | None, typer.Argument(metavar="[TOPIC]", help="Else all topics.")] = None,
    json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Check the backends, and show each topic's counts. For one topic, also count its URLs by outcome."""
    engine = open_home(context, home)
    backends = engine.check_backends()
    if backends and not json:
        rows = [(each.name, each.address, each.state if each.is_well else "FAILING") for each in backends]
        out.print(table(("backend", "", ""), rows), end="\n\n")
    if failing := [each for each in backends if not each.is_well]:
        for each in failing:
            fail(f"backends.{each.name}: {each.state}")
        raise typer.Exit(1)
    states = [engine.status(topic, sites=True)] if topic else engine.status()
    if json:
        return print_json(states[0] if topic else states)
    out.print(plain(engine.home.topic_path(topic) if topic else engine.home.path, "dim"))
    if not states:
        return out.print("No topics yet. Make one with `longline crawl NAME --seed URL`.")
    out.print(table(("topic", "kept", "waiting", "access", "last crawl"), map(_row, states)))
    for state in states:
        if state.held:
            advice = "they stay searchable until they are back, or you allow --mass-removal"
            out.print(
                plain(f"{state.name}: {state.held:,} documents are missing at once; {advice}", "yellow")
            )
        if state.vectors and state.vectors.problem:
            out.print(plain(f"{state.name}: {state.vectors.problem}", "yellow"))
        if state.vectors and state.vectors.waiting:
            waiting = f"{counted(state.vectors.waiting, 'document')} without vectors yet"
            out.print(plain(f"{state.name}: {waiting}; the next crawl or add makes them", "yellow"))
        if state.hidden and topic:
            out.print(
                f"{state.hidden:,} have left search and are still stored; `longline why` says why of each"
            )
    if topic and states[0].outcomes:
        out.print()
        out.print(table(("outcome", "URLs"), states[0].outcomes.items()))
    print_sites(states[0].sites)
    return None


def _row(state: "Status") -> tuple[object, ...]:
    last_crawl = "crawling now" if state.crawling else local_time(state.last_crawl)
    return state.name, state.kept, state.waiting, "public" if state.public else "private", last_crawl


def report(
    context: typer.Context,
    topic: TopicArgument,
    run: Annotated[
        int | None, typer.Option(metavar="N", help="Else the latest that fetched anything.")
    ] = None,
    json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Report on a crawl. It shows harvest over time, yield per host, and counts by outcome."""
    found = open_home(context, home).report(topic, run)
    if json:
        return print_json(found)
    out.print(
        f"Crawl {found.run}, {local_time(found.started)}: {found.kept:,} kept of {found.fetched:,} fetched",
        style="bold",
    )
    stretches = [
        (
            f"{each.seconds:,.1f} s",
            each.fetched,
            each.kept,
            f"{each.harvest:4.0%} {'#' * round(20 * each.harvest)}",
        )
        for each in found.over_time
    ]
    hosts = [(each.host, each.fetched, each.kept, f"{each.kept / each.fetched:4.0%}") for each in found.hosts]
    for part in (
        table(("after", "fetched", "kept", "harvest"), stretches),
        table(("host", "fetched", "kept", "yield"), hosts),
        table(("outcome", "pages"), found.outcomes.items()),
    ):
        out.print()
        out.print(part)
    if found.earlier_runs:
        out.print(f"\nEarlier crawls, for --run: {', '.join(map(str, found.earlier_runs))}", style="dim")
    return None


def why(
    context: typer.Context,
    topic: TopicArgument,
    url: Annotated[str, typer.Argument(metavar="URL")],
    json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Tell what became of a URL, and the reason."""
    engine = open_home(context, home)
    found = engine.why(topic, url)
    if json:
        return print_json(found)
    out.print(plain(f"{found.outcome or 'not seen'}: {found.reason}", "bold"))
    target = engine.why(topic, found.redirects_to) if found.redirects_to else None
    facts = {
        "there": target and f"{target.outcome}: {target.reason}",
        "last try": found.problem,
        "partly read": "; ".join(found.unread) or None,
        "stored": _describe_presence(found),
        "depth": found.depth,
        "linked from": found.linked_from,
        "fetched": found.fetched_at and local_time(found.fetched_at),
        "due again": found.due_at and local_time(found.due_at),
    }
    for name, fact in facts.items():
        if fact is not None:
            out.print(plain(f"  {name:12}{fact}"))
    return None


def _describe_presence(found: "Explanation") -> str | None:
    """Say what has become of a stored page that its source no longer gives.

    Return None for any other page.
    """
    if found.presence is None:
        return None
    wordings = {
        Presence.MISSING: "missing since {since}; in search until that is confirmed",
        Presence.HELD: (
            "missing since {since}, with much of its source; in search until you allow --mass-removal"
        ),
        Presence.ARCHIVED: "withdrawn on {since}; in search under that label",
        Presence.GONE: "out of search since {since}; deleted from {until} unless it comes back",
        Presence.CLOSED: "out of search since {since}; it stays stored, and comes back when its source does",
    }
    return wordings[found.presence].format(
        since=local_time(found.absent_since), until=local_time(found.deleted_at)
    )
