"""What a model is told beside an answer, lest it take a loose match or a part for the whole truth."""

from collections.abc import Iterable, Iterator

from longline.assistants.caller import Caller
from longline.messages import Message
from longline.search.documents import DocumentPart
from longline.search.questions import InferredFilter
from longline.search.results import Results


def on_no_topics(caller: Caller) -> Message:
    return Message("mcp-no-topics", "there is no topic to search: {advice}", advice=caller.access_advice)


def on_token(caller: Caller) -> list[Message]:
    return [caller.access_advice] if caller.has_wrong_token else []


def on_filters(filters: Iterable[InferredFilter]) -> Iterator[Message]:
    for words, taken_as, _ in filters:
        yield Message("mcp-inferred-filter", '"{words}" was taken as {filter}', words=words, filter=taken_as)


def on_results(found: Results) -> Iterator[Message]:
    """Yield how a query was read, and what its answer leaves out."""
    yield from on_filters(found.inferred_filters)
    if found.did_you_mean:
        yield Message(
            "mcp-corrected",
            "nothing matches as typed; the results are for: {query}",
            query=found.did_you_mean,
        )
    elif found.substitute:
        yield Message("mcp-widened", "nothing matches in that period; the results are from other times")
    elif not found.total:
        yield Message(
            "mcp-no-full-match",
            "nothing matches in full; try fewer words, the documents' own language, "
            "or a category that the topics tool lists",
        )
    for each in found.leading_rows:
        if not each.partial and each.shown.total > len(each.shown.rows) + each.superseded:
            yield Message(
                "mcp-more-rows",
                "{total:,} rows match in {topic}; the rows tool gives them all",
                total=each.shown.total,
                topic=each.shown.rows[0].topic,
            )


def on_rules_in_force(total: int, query: str) -> Message:
    return Message(
        "mcp-rules-in-force",
        "the results are instead the newest rules in force; {query} finds {total:,} in all",
        query=query,
        total=total,
    )


def on_parts(document: DocumentPart) -> Iterator[Message]:
    if document.parts > 1:
        yield Message(
            "mcp-part",
            "this is part {part} of {parts}; fetch another by its number, or by a query",
            part=document.part,
            parts=document.parts,
        )
