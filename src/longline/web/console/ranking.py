"""The Ranking tab, which shows a query's results before and after a change of weights."""

import json

from fastapi import APIRouter, Response
from starlette.datastructures import FormData

from longline.errors import InvalidSettingsError, QueryError, SettingsError
from longline.messages import Message
from longline.search.results import Hit
from longline.service.diagnostics import compare_rankings, query_report
from longline.service.topics import change_topic
from longline.settings.editing import TopicFile
from longline.web.access import Admin, PostedForm, text_in
from longline.web.console import console_path, topic_page
from longline.web.console.conflicts import CHANGED_ELSEWHERE, digests_of, rebased, shown_in
from longline.web.console.fields import form_for
from longline.web.visitor import Visitor

QUERIES_OFFERED = 6  # popular ones, to try the weights on

router = APIRouter()


def _handle(visitor: Visitor, name: str, query: str, form: FormData | None) -> Response:
    """Save or compare the weights, or fill in the defaults to compare, as the form asks. Then show the tab."""
    engine, file = visitor.engine, TopicFile(visitor.engine.home, name)
    version, fields = file.version, form_for(file.shown(), ["ranking"])
    state = {"version": version, "shown": json.dumps(digests_of(fields))}
    action, problem = text_in(form, "action") if form else "", None
    if form and action == "reset":
        form = FormData({each.name: each.text for each in form_for({}, ["ranking"]).walk()})
    elif form and action == "save" and text_in(form, "version") != version:
        form, problem = rebased(fields, form, shown_in(form)), CHANGED_ELSEWHERE
    elif form:
        state = {key: text_in(form, key) for key in state}
    patch = fields.patch_from(form) if form else {}
    before: list[Hit] = []
    after: list[Hit] = []
    try:
        if action == "save" and not problem:
            change_topic(engine, name, patch, version)
            return visitor.redirect(console_path(name, "ranking"), q=query, done="saved")
        if query.strip():
            before, after = compare_rankings(engine, name, query, patch.get("ranking", {}))
    except InvalidSettingsError as error:
        problem = fields.attach_problems(error.problems)
    except (QueryError, SettingsError) as error:
        problem = Message.of(error)
    return topic_page(
        visitor,
        name,
        "ranking",
        q=query,
        weights=fields.children[0].children,
        shows_defaults=action == "reset",
        before=before,
        after=after,
        popular=query_report(engine, name, QUERIES_OFFERED).popular if not query.strip() else [],
        problem=problem,
        **state,
    )


@router.get("/topics/{name}/ranking")
def ranking(visitor: Admin, name: str, q: str = "") -> Response:
    """Show the saved weights, and the results of `q`."""
    return _handle(visitor, name, q, None)


@router.post("/topics/{name}/ranking")
def submit_weights(visitor: Admin, name: str, form: PostedForm) -> Response:
    """Save or compare the posted weights, or try the defaults."""
    return _handle(visitor, name, text_in(form, "q"), form)
