"""The Suggestions tab, where an admin accepts or rejects suggested categories, keywords and seeds."""

from functools import partial

from fastapi import APIRouter, Response
from starlette.datastructures import FormData

from longline.errors import SettingsError, SourceError
from longline.messages import Message
from longline.service import proposals
from longline.service.topics import decide_categories
from longline.web.access import Admin, PostedForm, text_in, texts_in
from longline.web.console import console_path, topic_page
from longline.web.console.long_lists import long_list
from longline.web.rendering import Problem
from longline.web.visitor import Visitor

CATEGORIES_SHOWN = 12
KEYWORDS_SHOWN = 30
SEEDS_SHOWN = 20

router = APIRouter()


def _show(visitor: Visitor, name: str, problem: Problem = None, sent: FormData | None = None) -> Response:
    engine = visitor.engine
    try:
        seeds, seed_problem = (
            long_list(visitor, "seeds", SEEDS_SHOWN, partial(engine.suggest_seeds, name)),
            None,
        )
    except SourceError as error:  # a failing search engine must not hide what readers have sent
        seeds, seed_problem = long_list(visitor, "seeds", SEEDS_SHOWN, lambda _: []), error
    return topic_page(
        visitor,
        name,
        "suggestions",
        proposals=proposals.waiting(engine, name),
        categories=long_list(
            visitor, "categories", CATEGORIES_SHOWN, partial(engine.suggest_categories, name)
        ),
        keywords=long_list(visitor, "keywords", KEYWORDS_SHOWN, partial(engine.suggest_keywords, name)),
        sent=sent or FormData(),
        seeds=seeds,
        seed_problem=seed_problem,
        problem=problem,
    )


@router.get("/topics/{name}/suggestions")
def suggestions(visitor: Admin, name: str) -> Response:
    return _show(visitor, name)


@router.post("/topics/{name}/suggestions")
def decide(visitor: Admin, name: str, form: PostedForm) -> Response:
    """Accept or reject the ticked suggestions."""
    seeds, keywords = texts_in(form, "seeds"), texts_in(form, "keywords")
    categories = {each: texts_in(form, f"words:{each}") for each in texts_in(form, "categories")}
    accept = text_in(form, "verdict") == "accept"
    if not (seeds or keywords or categories):
        return _show(visitor, name, Message("form-tick-a-suggestion", "tick at least one suggestion"))
    try:
        decide_categories(visitor.engine, name, accept, categories)
        proposals.decide(visitor.engine, name, accept, seeds, keywords)
    except SettingsError as error:
        return _show(visitor, name, error, form)
    return visitor.redirect(console_path(name, "suggestions"), done="accepted" if accept else "rejected")
