"""The `topic keywords`, `seeds` and `categories` commands, whose suggestions the owner accepts or rejects."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from longline.cli.options import HomeOption, JsonOption, TopicArgument, open_home
from longline.cli.output import err, out, plain, print_json

if TYPE_CHECKING:
    from longline.engine import Longline
    from longline.learning.suggest import CategorySuggestion, Suggestion

Limit = Annotated[int, typer.Option(metavar="N", min=1, max=1000, help="Suggest N.")]
Ask = Annotated[bool, typer.Option("--ask", help="Ask about each.")]
AcceptTop = Annotated[int, typer.Option(metavar="N", min=0, max=1000, help="Accept the best N.")]
Accept = Annotated[list[str] | None, typer.Option(metavar="VALUE", help="Add this to the topic's file.")]
Reject = Annotated[list[str] | None, typer.Option(metavar="VALUE", help="Never suggest this again.")]


def keywords(
    context: typer.Context,
    topic: TopicArgument,
    limit: Limit = 20,
    ask: Ask = False,
    accept_top: AcceptTop = 0,
    accept: Accept = None,
    reject: Reject = None,
    json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Suggest weighted keywords from the marked examples and the crawl so far."""
    engine = open_home(context, home)
    review = _Review(engine, topic, "keywords", accept or [], reject or [])
    review.run(lambda: engine.suggest_keywords(topic, max(limit, accept_top)), ask, accept_top, json)


def seeds(
    context: typer.Context,
    topic: TopicArgument,
    query: Annotated[
        str | None, typer.Option(metavar="TEXT", help="For the search engine; else the keywords.")
    ] = None,
    from_page: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A saved page of search results.")
    ] = None,
    limit: Limit = 20,
    ask: Ask = False,
    accept_top: AcceptTop = 0,
    accept: Accept = None,
    reject: Reject = None,
    json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Suggest seeds from hubs and authorities, a search engine, other topics and readers' clicks."""
    engine = open_home(context, home)

    def suggest() -> "list[Suggestion]":
        return engine.suggest_seeds(topic, max(limit, accept_top), query=query, saved_page=from_page)

    _Review(engine, topic, "seeds", accept or [], reject or []).run(suggest, ask, accept_top, json)


def categories(
    context: typer.Context,
    topic: TopicArgument,
    limit: Limit = 12,
    ask: Ask = False,
    accept_top: AcceptTop = 0,
    accept: Accept = None,
    reject: Reject = None,
    json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Suggest categories from the topic's own documents."""
    engine = open_home(context, home)
    suggest = cache(lambda: engine.suggest_categories(topic, max(limit, accept_top)))
    _CategoryReview(engine, topic, accept or [], reject or [], suggest).run(suggest, ask, accept_top, json)


class _Review:
    """Shows suggestions of one kind, gathers the owner's answers, and saves them."""

    def __init__(
        self, engine: "Longline", topic: str, kind: str, accepted: list[str], rejected: list[str]
    ) -> None:
        engine.home.topic(topic)  # accepting must not make a topic of a mistyped name
        self._engine, self._topic, self._kind = engine, topic, kind
        self._accepted, self._rejected = accepted, rejected

    def run(
        self, suggest: "Callable[[], Sequence[Suggestion]]", ask: bool, accept_top: int, json: bool
    ) -> None:
        only_answers = (self._accepted or self._rejected) and not (ask or accept_top)
        suggestions = [] if only_answers else [each for each in suggest() if each.value not in self._rejected]
        self._accepted += [each.value for each in suggestions[:accept_top]]
        try:
            if json:
                print_json(suggestions)
            elif ask:
                self._ask(suggestions[accept_top:])
            elif not (only_answers or accept_top):
                self._list(suggestions)
        finally:
            self._save()  # answers given before a Ctrl-C count too

    def _list(self, suggestions: "list[Suggestion]") -> None:
        for each in suggestions:
            summary, *examples = self._describe(each)
            out.print(plain(each.value), plain(f" {summary}", "dim"))
            for example in examples:
                out.print(plain(f"    {example}", "dim"))
        advice = "Choose with --ask, --accept, --reject or --accept-top N."
        err.print(
            advice if suggestions else "Nothing to suggest yet: crawl, or mark some examples, first.",
            style="dim",
        )

    def _ask(self, suggestions: "list[Suggestion]") -> None:
        for each in suggestions:
            answer = typer.prompt(
                str(plain(f"{each.value}  ({self._describe(each)[0]})  y, n, skip or quit")), "skip"
            ).lower()
            if answer.startswith("q"):
                break
            if answer.startswith(("y", "n")):
                (self._accepted if answer.startswith("y") else self._rejected).append(each.value)

    def _describe(self, suggestion: "Suggestion") -> list[str]:
        """Return a line about a suggestion, followed by any examples."""
        return [suggestion.reason]

    def _add(self) -> None:
        self._engine.extend(self._topic, **{self._kind: self._accepted})

    def _save(self) -> None:
        if self._accepted:
            self._add()
            err.print(plain(f"Added to {self._kind}: {', '.join(self._accepted)}"))
        if self._rejected:
            self._engine.reject(self._topic, **{self._kind: self._rejected})
            err.print(plain(f"Rejected: {', '.join(self._rejected)}"))


class _CategoryReview(_Review):
    """A review of categories, each of which is accepted by its name and brings its suggested words."""

    def __init__(
        self,
        engine: "Longline",
        topic: str,
        accepted: list[str],
        rejected: list[str],
        suggest: "Callable[[], list[CategorySuggestion]]",
    ) -> None:
        super().__init__(engine, topic, "categories", accepted, rejected)
        self._suggest = suggest

    def _describe(self, suggestion: "Suggestion") -> list[str]:
        category = next(each for each in self._suggest() if each is suggestion)
        count = f"{'' if category.is_exact else 'about '}{category.count:,} documents"
        words = f"; also by {', '.join(category.words)}" if category.words else ""
        return [count + words, *category.examples]

    def _add(self) -> None:
        suggested = {each.value.casefold(): each.words for each in self._suggest()}
        chosen = {name: suggested.get(name.casefold(), []) for name in self._accepted}
        self._engine.add_categories(self._topic, chosen)
