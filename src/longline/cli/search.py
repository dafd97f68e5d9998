"""`search` and `export`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from longline.cli.options import HomeOption, JsonOption, TopicArgument, open_home
from longline.cli.output import counted, err, out, plain, print_json

if TYPE_CHECKING:
    from longline.search.results import Results
    from longline.text.highlight import Marked


def search(
    context: typer.Context,
    topic: TopicArgument,
    query: Annotated[
        list[str], typer.Argument(metavar="QUERY", help='Words, "a phrase", -without, site:HOST.')
    ],
    limit: Annotated[int, typer.Option(metavar="N", help="Show N results.")] = 10,
    offset: Annotated[int, typer.Option(metavar="N", help="Skip the first N.")] = 0,
    top_terms: Annotated[
        int, typer.Option(metavar="N", help="Show the results' N most frequent words.")
    ] = 10,
    json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Search a topic."""
    # Unknown options pass through so that -word can; one with two dashes is a slip.
    slips = [word for word in query if word.startswith("--") and word[2:3].isalpha()]
    if slips and "--" not in sys.argv:
        raise typer.BadParameter(f"no such option: {slips[0]}")
    results = open_home(context, home).search(
        topic, " ".join(query), limit, offset=offset, top_terms=top_terms
    )
    if json:
        print_json(results.to_dict())
    else:
        _print_results(results, offset)


def _print_results(results: "Results", offset: int) -> None:
    out.print(counted(results.total, "result"), style="dim")
    is_loose = False
    for number, hit in enumerate(results.hits, offset + 1):
        if hit.partial and not is_loose:
            out.print("\nThese lack some of the words:", style="dim")
        is_loose = hit.partial
        facts = (hit.date, hit.source, hit.similar and f"{hit.similar} similar")
        out.print(Text.assemble(f"\n{number}. ", _marked(hit.marked_title, "bold")))
        out.print(
            Text.assemble("   ", plain(hit.url, "green"), *(plain(f"  {f}", "dim") for f in facts if f))
        )
        out.print(Text.assemble("   ", _marked(hit.marked_snippet, "")))
    if results.top_terms:
        words = ", ".join(f"{term} ({count:,})" for term, count in results.top_terms)
        out.print(Text.assemble(("\nFrequent words: ", "dim"), plain(words)))


def _marked(marked: "Marked", style: str) -> Text:
    form = "{}" if out.is_terminal else "[{}]"  # brackets stand in for colour
    return Text.assemble(
        *(
            plain(form.format(text), "bold red") if matched else plain(text, style)
            for text, matched in marked.pieces
        )
    )


def export(
    context: typer.Context,
    topic: TopicArgument,
    format: Annotated[str, typer.Option(metavar="jsonl", help="One JSON object a line, in UTF-8.")] = "jsonl",
    output: Annotated[Path | None, typer.Option(metavar="PATH", help="Else standard output.")] = None,
    home: HomeOption = None,
) -> None:
    """Write out a topic's kept documents."""
    to_file = output if output and str(output) != "-" else None
    count = open_home(context, home).export(topic, to_file or sys.stdout.buffer, format)
    if to_file:
        err.print(plain(f"Wrote {counted(count, 'document')} to {to_file}."))
