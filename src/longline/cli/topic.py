"""The `topic` commands, which make, teach and delete a topic."""

from typing import TYPE_CHECKING, Annotated

import typer

from longline.cli.options import (
    HomeOption,
    JsonOption,
    KeywordOption,
    SeedOption,
    TopicArgument,
    open_home,
    with_wildcards_expanded,
)
from longline.cli.output import counted, out, plain, print_json, table

if TYPE_CHECKING:
    from longline.learning.teaching import WordShare


def new(
    context: typer.Context,
    topic: TopicArgument,
    seed: SeedOption = None,
    keyword: KeywordOption = None,
    home: HomeOption = None,
) -> None:
    """Make a topic, or add to one, without crawling."""
    engine = open_home(context, home)
    engine.extend(topic, seed or (), keyword or ())
    out.print(plain(f"Its settings are in {engine.home.topic_path(topic)}"))


def delete(
    context: typer.Context,
    topic: TopicArgument,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    home: HomeOption = None,
) -> None:
    """Delete a topic's settings and all that it has stored."""
    from longline.service.topics import delete_topic

    if not yes:
        typer.confirm(f"Delete {topic} and all its documents? This cannot be undone.", abort=True)
    delete_topic(open_home(context, home), topic)
    out.print(plain(f"Deleted {topic}."))


def test(
    context: typer.Context,
    topic: TopicArgument,
    source: Annotated[str, typer.Argument(metavar="URL|FILE")],
    json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Show how the topic judges a page or file, and the words behind that."""
    found = open_home(context, home).teach(topic).test(source)
    if json:
        return print_json(found)
    out.print(plain(found.title or found.url))
    out.print(plain(f"{found.outcome}: {found.reason}", "bold"))
    rows = [
        ("keywords", f"{found.from_keywords:+.3f}", _listed(found.keywords)),
        ("learned words", f"{found.from_learning:+.3f}", _listed(found.learned_words)),
        ("meaning", f"{found.from_meaning:+.3f}", ""),
        ("links to it", f"{found.from_links:+.3f}", ""),
        ("its company", f"{found.from_company:+.3f}", ""),
        ("relevance", f"{found.relevance: .3f}", f"the threshold is {found.threshold:g}"),
    ]
    return out.print(table(("", "", ""), rows))


def _listed(words: "list[WordShare]") -> str:
    return ", ".join(f"{word} {share:+.3f}" for word, share in words)


def mark(
    context: typer.Context,
    topic: TopicArgument,
    sources: Annotated[list[str] | None, typer.Argument(metavar="[URL|FILE|FOLDER]...")] = None,
    on_topic: Annotated[bool, typer.Option("--on/--off", help="They are on topic, or off.")] = True,
    clear: Annotated[bool, typer.Option("--clear", help="Take their marks away.")] = False,
    home: HomeOption = None,
) -> None:
    """Mark examples as on or off topic. A mark also decides its own page. With none given, list the marks."""
    engine = open_home(context, home)
    teacher = engine.teach(topic)
    if not sources:
        rows = [("on topic" if each.on_topic else "off topic", each.source) for each in teacher.marks()]
        return out.print(table(("", ""), rows) if rows else "No marks yet.")
    before, sources = engine.status(topic).kept, with_wildcards_expanded(sources)
    changed = teacher.unmark(sources) if clear else teacher.mark(sources, on_topic)
    done = "Cleared {}" if clear else "Marked {} as on topic" if on_topic else "Marked {} as off topic"
    kept = counted(engine.status(topic).kept, "page")
    return out.print(
        f"{done.format(counted(len(changed), 'example'))}. {topic} keeps {kept}; it kept {before:,}."
    )


def review(
    context: typer.Context,
    topic: TopicArgument,
    limit: Annotated[int, typer.Option(metavar="N", min=1, max=10_000)] = 20,
    json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """List the near misses: the off-topic pages that came closest."""
    misses = open_home(context, home).teach(topic).near_misses(limit)
    if json:
        return print_json(misses)
    for miss in misses:
        out.print(plain(f"{miss.relevance:.3f}  {miss.title}"), plain(miss.url, "green"))
    return out.print(
        f"Keep one with `longline topic mark {topic} URL`." if misses else "No near misses.", style="dim"
    )


def blacklist(
    context: typer.Context,
    topic: TopicArgument,
    clear: Annotated[
        list[str] | None, typer.Option(metavar="ENTRY", help="Visit this barren place again.")
    ] = None,
    clear_all: Annotated[bool, typer.Option("--clear-all", help="Visit all of them again.")] = False,
    home: HomeOption = None,
) -> None:
    """Show the places that the crawl avoids: your own entries, and those that gave nothing on topic."""
    engine = open_home(context, home)
    teacher = engine.teach(topic)
    if clear or clear_all:
        cleared = teacher.clear_barren(() if clear_all else clear or ())
        out.print(f"Cleared {len(cleared):,}; the next crawl goes there again.")
    rows = [(entry, "yours, in focus.blacklist") for entry in engine.home.topic(topic).focus.blacklist]
    rows += [
        (entry, f"barren: {counted(pages, 'page')}, none on topic")
        for entry, pages in teacher.barren().items()
    ]
    out.print(table(("", ""), rows) if rows else "The blacklist is empty.")
