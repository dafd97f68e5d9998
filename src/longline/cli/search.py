"""The `search`, `evaluate` and `export` commands."""

import gc
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from longline.cli.options import HomeOption, JsonOption, TopicArgument, open_home, query_of
from longline.cli.output import counted, err, out, plain, print_json, table
from longline.cli.rows import print_inferred_filters, print_rows

if TYPE_CHECKING:
    from longline.search.results import Results
    from longline.text.highlight import Highlighted

_HEADINGS = {
    "loose": "These lack some of the words:",
    "unkept": "From pages that were not kept, as they seemed off topic:",
    "unkept_loose": "These were not kept, and lack some of the words:",
}


def search(
    context: typer.Context,
    topic: Annotated[str, typer.Argument(metavar="TOPIC", help="Or several, with commas between.")],
    query: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[QUERY]", help='Words, "a phrase", -without, a OR b, site:HOST, date:2024..2025.'
        ),
    ] = None,
    limit: Annotated[int, typer.Option(metavar="N", help="Show N results.")] = 10,
    offset: Annotated[int, typer.Option(metavar="N", help="Skip the first N.")] = 0,
    sort: Annotated[
        str | None, typer.Option(metavar="KEY", help="relevance, date, source or a field; add :asc or :desc.")
    ] = None,
    top_terms: Annotated[
        int, typer.Option(metavar="N", help="Show the results' N most frequent words.")
    ] = 10,
    fold: Annotated[bool, typer.Option(help="Show copies as one result.")] = True,
    explain: Annotated[bool, typer.Option("--explain", help="Split each score into its parts.")] = False,
    correct: Annotated[bool, typer.Option(help="If nothing matches, show a correction's results.")] = True,
    unkept: Annotated[
        bool, typer.Option("--unkept", help="List the matches among the pages not kept.")
    ] = False,
    json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Search a topic. With no query, browse it."""
    gc.disable()  # it would only scan the libraries as they load, for a tenth of the command's time
    results = open_home(context, home).search(
        topic,
        query_of(query),
        limit,
        offset=offset,
        sort=sort,
        top_terms=top_terms,
        fold=fold,
        explain=explain,
        correct=correct,
        unkept=unkept,
    )
    if json:
        print_json(results.to_dict())
    else:
        _print_results(results, offset, unkept)


def _print_results(results: "Results", offset: int, is_only_unkept: bool) -> None:
    unkept = f"{'at least ' * results.is_unkept_count_cut}{results.unkept:,}"
    if is_only_unkept:
        out.print(f"{unkept} among the pages not kept", style="dim")
    else:
        others = (
            f", and {unkept} more among the pages not kept (--unkept lists them)" if results.unkept else ""
        )
        exact = " with all of the words" * results.has_hits_by_meaning
        out.print(counted(results.total, "result") + exact + others, style="dim")
    print_inferred_filters(results.inferred_filters)
    if substitute := results.substitute:
        opening = (
            "Did you mean" if substitute.reason == "corrected" else "The filter leaves nothing. Without it"
        )
        out.print(plain(f"{opening}: {substitute.query}"))
        if substitute.total:
            out.print(f"Showing {counted(substitute.total, 'result')} for that instead.")
    for leading in results.leading_rows:
        print_rows(leading.shown.rows)
        if (more := leading.shown.total - len(leading.shown.rows)) > 0 and not leading.partial:
            out.print(f"  `longline rows` gives {counted(more, 'more row')}.", style="dim")
    tier = "unkept" if is_only_unkept else "full"
    for number, hit in enumerate(results.hits, offset + 1):
        if hit.tier != tier:
            out.print(f"\n{_HEADINGS[tier := hit.tier]}", style="dim")
        day = {
            "published": hit.date,
            "listed": f"listed {hit.date}",
            "first-seen": f"first seen {hit.first_seen}",
        }
        facts = (
            not hit.kept and "not kept",
            hit.by_meaning and "by meaning",
            hit.validity and hit.validity.replace("-", " "),
            hit.archived and f"{hit.archived} {hit.archived_on}",
            hit.page and f"page {hit.page}",
            hit.sheet and f"sheet {hit.sheet}",
            day[hit.date_kind],
            hit.source,
            hit.similar and f"{hit.similar} similar",
        )
        out.print(Text.assemble(f"\n{number}. ", _marked(hit.marked_title, "bold")))
        out.print(
            Text.assemble("   ", plain(hit.url, "green"), *(plain(f"  {f}", "dim") for f in facts if f))
        )
        out.print(Text.assemble("   ", _marked(hit.marked_snippet, "")))
        if hit.rule and hit.validity == "repealed" and hit.rule.evidence:
            out.print(plain(f"   Evidence: {hit.rule.evidence}", "dim"))
        if hit.rule and (successor := hit.rule.successor):
            out.print(plain(f"   Replaced by: {successor.title} {successor.url}", "dim"))
        if hit.list_url and is_only_unkept:
            out.print(plain(f"   In the list: {hit.list_url}", "dim"))
        if hit.explanation:
            rows = [(f"{value:8.3f}", name, term or "") for name, term, value in hit.explanation]
            out.print(table(("", "", ""), [*rows, (f"{hit.score:8.3f}", "in all", "")]))
    if is_only_unkept and results.hits:
        out.print("\n`longline topic mark` keeps a page, and `longline topic keep-list` a list.", style="dim")
    if results.top_terms:
        words = ", ".join(f"{term} ({count:,})" for term, count in results.top_terms)
        out.print(Text.assemble(("\nFrequent words: ", "dim"), plain(words)))


def _marked(marked: "Highlighted", style: str) -> Text:
    form = "{}" if out.is_terminal else "[{}]"  # brackets mark a match where colour cannot
    return Text.assemble(
        *(
            plain(form.format(text), "bold red") if matched else plain(text, style)
            for text, matched in marked.pieces
        )
    )


def evaluate(
    context: typer.Context,
    topic: TopicArgument,
    queries: Annotated[
        Path, typer.Option(metavar="FILE", help="BEIR's queries.jsonl, TREC topics, or id and text.")
    ],
    qrels: Annotated[Path, typer.Option(metavar="FILE", help="The judgments, as BEIR or TREC has them.")],
    cutoff: Annotated[int, typer.Option(metavar="N", help="Judge the first N results.")] = 10,
    run: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the results as a TREC run.")
    ] = None,
    json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Measure the ranking against judged queries. It prints nDCG, precision, recall and MRR."""
    from longline.cli.progress import show_progress

    with show_progress() as progress:
        found = open_home(context, home).evaluate(topic, queries, qrels, cutoff, progress=progress)
    if run:
        found.write_run(run)
    measures = {"nDCG": found.ndcg, "precision": found.precision, "recall": found.recall, "MRR": found.mrr}
    if found.missing_documents:
        err.print(f"The topic lacks {counted(found.missing_documents, 'document')} judged relevant.")
    if json:
        return print_json(
            {"queries": found.queries, "cutoff": cutoff} | {k.lower(): v for k, v in measures.items()}
        )
    rows = [(f"{name}@{cutoff}", f"{value:.4f}") for name, value in measures.items()]
    return out.print(table(("", ""), [("queries", f"{found.queries:,}"), *rows]))


def export(
    context: typer.Context,
    topic: TopicArgument,
    format: Annotated[str, typer.Option(metavar="jsonl|csv|xml|warc")] = "jsonl",
    output: Annotated[
        str | None, typer.Option(metavar="PATH", help="A file, or for XML a folder; else standard output.")
    ] = None,
    home: HomeOption = None,
) -> None:
    """Write out a topic's kept documents."""
    to_file = output if output != "-" else None
    count = open_home(context, home).export(topic, to_file or sys.stdout.buffer, format)
    if to_file:
        err.print(plain(f"Wrote {counted(count, 'document')} to {to_file}."))
