"""The `lists` command, and the table of sites that the crawl's summary and `status` print."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from longline.cli.options import HomeOption, JsonOption, TopicArgument, VerboseOption, open_home
from longline.cli.output import counted, fail, out, plain, print_json, table

if TYPE_CHECKING:
    from longline.gather.coverage import SiteCoverage
    from longline.reports.list_preview import ListPreview

_FIGURES = ("pages", "items", "fetched", "kept", "newest")


def print_sites(sites: Sequence["SiteCoverage"]) -> None:
    """Print what has been gathered from each site's lists, and what looks missed."""
    if any(site.lists or site.gaps for site in sites):
        rows = [
            (
                site.site,
                len(site.lists),
                *(getattr(site, name) or 0 for name in _FIGURES[:-1]),
                site.newest or "",
            )
            for site in sites
        ]
        out.print()
        out.print(table(("site", "lists", *_FIGURES), rows))
    for gap in (gap for site in sites for gap in site.gaps):
        out.print(plain(f"{gap}.", "yellow"), soft_wrap=True)


def lists(
    context: typer.Context,
    topic: TopicArgument,
    preview: Annotated[
        bool, typer.Option("--try", help="Fetch the first pages of each [[lists]] entry, and show them.")
    ] = False,
    json: JsonOption = False,
    verbose: VerboseOption = False,
    home: HomeOption = None,
) -> None:
    """Show the lists that have been found, and their recipes as [[lists]] entries to copy and edit."""
    import tomlkit

    engine = open_home(context, home)
    if preview:
        recipes = engine.home.topic(topic).lists
        previews = {
            each.address: engine.preview_list(topic, each.model_dump(exclude_defaults=True))
            for each in recipes
        }
        if json:
            print_json(previews)
        for address, each in () if json else previews.items():
            _print_preview(address, each)
        if not (recipes or json):
            out.print(plain(f"{engine.home.topic_path(topic)} has no [[lists]] entry."))
        raise typer.Exit(int(any(each.problem for each in previews.values())))
    found = [each for site in engine.status(topic, sites=True).sites for each in site.lists]
    if json:
        return print_json(found)
    if not found:
        return out.print("No list has been found yet.")
    rows = [
        (each.url, each.method, each.pages, each.items, each.fetched, each.kept, each.newest or "")
        for each in found
    ]
    out.print(table(("list", "walked by", *_FIGURES), rows))
    for recipe in (each.recipe for each in found if each.method == "learned"):
        out.print()
        for line in tomlkit.dumps({"lists": [recipe]}).splitlines():
            out.print(plain(line), soft_wrap=True)
    return None


def _print_preview(address: str, preview: "ListPreview") -> None:
    out.print(plain(address, "bold"))
    for number, (items, count) in enumerate(zip(preview.pages, preview.counts, strict=True), 1):
        out.print(f"Page {number}: {counted(count, 'item')}")
        out.print(table(("", "", ""), [(item.date or "", item.title, item.url) for item in items[:5]]))
    if preview.article is not None:
        out.print(plain(f"The first item reads: {preview.article}"))
    if preview.fields and (preview.problem or preview.warnings):
        out.print(table(("field", "value"), [(name, value[:80]) for name, value in preview.fields.items()]))
    for warning in preview.warnings:
        out.print(plain(f"Warning: {warning}.", "yellow"))
    if preview.problem:
        fail(preview.problem)
