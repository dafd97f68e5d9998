"""The API's routes for topics and their settings."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Query
from pydantic import BaseModel, Field

from longline.learning.suggest import CategorySuggestion, Suggestion
from longline.pipeline.direct_fetch import LoginTrial
from longline.plugins.manager import installed, is_built_in
from longline.reports.status import Status
from longline.service import proposals
from longline.service.diagnostics import compare_rankings
from longline.service.previews import preview_rules
from longline.service.topics import (
    USUALLY_COPIED,
    Copied,
    change_topic,
    create_topic,
    decide_categories,
    delete_topic,
)
from longline.settings.editing import TopicFile
from longline.settings.templates import templates
from longline.store.teaching import Proposal
from longline.web.access import Admin
from longline.web.visitor import AnyVisitor

router = APIRouter(tags=["Topics"])

Table = dict[str, Any]


class Listed(BaseModel):
    """A topic that you may search."""

    name: str
    title: str
    public: bool


class NewTopic(BaseModel):
    """A topic to make: a blank one, one from a template, or a copy of another."""

    name: str
    template: str | None = None
    copy_of: str | None = None
    copy_also: list[Copied] = Field(
        list(USUALLY_COPIED),
        description="What a copy takes besides the other settings. It never takes subscriptions.",
    )
    settings: Table = Field({}, description="As in a topic's file.")


class Trial(BaseModel):
    """A page on which to preview site rules."""

    url: str
    rules: list[Table] | None = Field(None, description="Else the topic's own.")


class Weighing(BaseModel):
    """A query, and the ranking's weights to try on it."""

    q: str
    ranking: Table


class Decision(BaseModel):
    """An answer to suggested seeds, keywords and categories."""

    accept: bool = Field(description="False turns them down for good.")
    seeds: list[str] = []
    keywords: list[str] = []
    categories: dict[str, list[str]] = Field({}, description="Each name with its words.")


class Suggestions(BaseModel):
    """What a topic's documents and links suggest."""

    keywords: list[Suggestion]
    seeds: list[Suggestion]
    categories: list[CategorySuggestion]


@router.get("/topics")
def list_topics(visitor: AnyVisitor) -> list[Listed]:
    """List the topics that you may search."""
    return [
        Listed(
            name=name, title=each.title or name, public=visitor.engine.runtime.topic(name, each).is_public()
        )
        for name, each in visitor.topics().items()
    ]


@router.post("/topics", status_code=201)
def create(visitor: Admin, new: NewTopic) -> Table:
    """Make a topic. It is private and stays fresh, unless its settings say otherwise."""
    create_topic(visitor.engine, new.name, new.settings, new.template, new.copy_of, new.copy_also)
    return TopicFile(visitor.engine.home, new.name).shown()


@router.get("/topics/{name}")
def status(visitor: Admin, name: str) -> Status:
    """Get the topic's counts, and when it was last crawled."""
    return visitor.engine.status(name, sites=True)


@router.delete("/topics/{name}", status_code=204)
def delete(visitor: Admin, name: str) -> None:
    """Delete the topic with all its data."""
    delete_topic(visitor.engine, name)


@router.get("/topics/{name}/settings")
def settings(visitor: Admin, name: str) -> Table:
    """Get what the topic's file sets, with its secrets masked."""
    return TopicFile(visitor.engine.home, name).shown()


@router.patch("/topics/{name}/settings")
def change_settings(visitor: Admin, name: str, patch: Annotated[Table, Body()]) -> Table:
    """Change the settings with a JSON merge patch.

    null restores a default, and a mask keeps its secret. Errors come by key, in `problems`.
    """
    change_topic(visitor.engine, name, patch)
    return settings(visitor, name)


@router.post("/topics/{name}/logins/test")
def test_logins(visitor: Admin, name: str) -> list[LoginTrial]:
    """Try each of the topic's logins, and list its steps."""
    return visitor.engine.try_logins(name)


@router.post("/topics/{name}/preview")
def preview(visitor: Admin, name: str, trial: Trial) -> Table:
    """Show what site rules do to a page. Nothing is stored."""
    return preview_rules(
        visitor.engine, name, trial.url, {} if trial.rules is None else {"rules": trial.rules}
    ).to_dict()


@router.post("/topics/{name}/ranking/compare")
def compare(visitor: Admin, name: str, weighing: Weighing) -> dict[str, list[Table]]:
    """Compare the first results before and after a change of weights. Nothing is saved.

    Each result comes with the parts of its score.
    """
    both = compare_rankings(visitor.engine, name, weighing.q, weighing.ranking)
    return {
        side: [hit.to_dict() for hit in hits] for side, hits in zip(("before", "after"), both, strict=True)
    }


@router.get("/topics/{name}/suggestions")
def suggestions(visitor: Admin, name: str, limit: Annotated[int, Query(ge=1, le=200)] = 20) -> Suggestions:
    """List the keywords, seeds and categories that the topic's documents suggest."""
    return Suggestions(
        keywords=visitor.engine.suggest_keywords(name, limit),
        seeds=visitor.engine.suggest_seeds(name, limit),
        categories=visitor.engine.suggest_categories(name, limit),
    )


@router.get("/topics/{name}/proposals")
def waiting_proposals(visitor: Admin, name: str) -> list[Proposal]:
    """List the sites that readers have suggested."""
    return proposals.waiting(visitor.engine, name)


@router.post("/topics/{name}/suggestions", status_code=204)
def decide(visitor: Admin, name: str, decision: Decision) -> None:
    """Accept or turn down suggested keywords, categories and seeds, including those from readers."""
    decide_categories(visitor.engine, name, decision.accept, decision.categories)
    proposals.decide(visitor.engine, name, decision.accept, decision.seeds, decision.keywords)


@router.get("/templates")
def list_templates(_: Admin) -> list[Table]:
    """List the topic templates, with their suggested seeds and keywords."""
    return [
        {key: getattr(each, key) for key in ("name", "title", "seeds", "keywords")}
        for each in templates().values()
    ]


@router.get("/plugins")
def list_plugins(_: Admin) -> list[Table]:
    """List the installed plugins."""
    return [{"name": name, "built_in": is_built_in(name)} for name in installed()]
