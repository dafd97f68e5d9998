"""A topic's Subscriptions tab."""

from fastapi import APIRouter, Response

from longline.messages import joined
from longline.service import subscribing
from longline.service.channels import channels_for
from longline.web.access import Admin, PostedForm, text_in
from longline.web.console import console_path, topic_page
from longline.web.rendering import Problem
from longline.web.visitor import Visitor

router = APIRouter()


def _show(visitor: Visitor, name: str, problem: Problem = None) -> Response:
    written = [each.name for each in visitor.topic(name).subscriptions]
    return topic_page(
        visitor,
        name,
        "subscriptions",
        states=visitor.engine.subscriptions(name),
        written=written,
        channels=channels_for(visitor.engine, [name]),
        problem=problem,
    )


@router.get("/topics/{name}/subscriptions")
def subscriptions_page(visitor: Admin, name: str) -> Response:
    return _show(visitor, name)


@router.post("/topics/{name}/subscriptions")
def act(visitor: Admin, name: str, form: PostedForm) -> Response:
    """End a reader's subscription, or send what waits, as the posted form asks."""
    visitor.topic(name)
    here = console_path(name, "subscriptions")
    if "end" in form:
        subscribing.unsubscribe(visitor.engine, visitor.member, name, text_in(form, "end"))
        return visitor.redirect(here, done="unsubscribed")
    summary = visitor.engine.notify(name)
    if summary.failures:
        return _show(visitor, name, joined(summary.failures))
    return visitor.redirect(here, done="sent" if summary.messages else "nothing_waits")
