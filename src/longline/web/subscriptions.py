"""The pages on which a user subscribes to a search, and sees their subscriptions."""

from collections.abc import Mapping
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from longline.errors import InvalidSettingsError, SubscriptionError
from longline.messages import Message
from longline.search.results import SearchRequest
from longline.service import subscribing
from longline.service.channels import channels_for
from longline.settings import files
from longline.settings.subscriptions import MAX_NAME_LENGTH
from longline.web.access import Member, PostedForm, text_in
from longline.web.console.fields import without_key
from longline.web.rendering import Problem, render
from longline.web.visitor import Visitor

EXAMPLES = 3  # of the latest matches, which show what would be sent
USUAL_DIGEST_TIME = "08:00"

_WITHOUT_LISTS = "news:1900.."  # unless their rows match, since only those would be sent

router = APIRouter()


class Search(BaseModel):
    """The query string that names a search, as on its results page."""

    q: str = ""
    f: list[str] = []
    topic: list[str] = []


def _form(
    visitor: Visitor,
    asked: Search,
    sent: Mapping[str, str],
    problem: Problem = None,
    errors: Mapping[str, Message] = {},
) -> Response:
    topics = visitor.topics(asked.topic)
    filters = (*asked.f, _WITHOUT_LISTS)
    latest = SearchRequest(asked.q, EXAMPLES, sort="date", top_terms=0, filters=filters, correct=False)
    hits = (
        visitor.search(list(topics), latest, is_logged=False).hits if visitor.request.method == "GET" else []
    )
    labels = [each.partition(":")[2].strip('="') for each in asked.f if each.startswith("category:")]
    return render(
        visitor,
        "subscribe.html",
        400 if problem or errors else 200,
        asked=asked,
        titles={name: each.title or name for name, each in topics.items()},
        channels=channels_for(visitor.engine, list(topics)),
        examples=[each for each in hits if not each.partial],
        zone=visitor.engine.runtime.settings.timezone,
        suggested_name=" ".join([*labels, asked.q]).strip()[:MAX_NAME_LENGTH],
        sent=sent,
        problem=problem,
        errors=errors,
    )


@router.get("/subscribe")
def subscription_form(visitor: Member, asked: Annotated[Search, Query()]) -> Response:
    return _form(visitor, asked, {"at": USUAL_DIGEST_TIME})


@router.post("/subscribe")
def subscribe(visitor: Member, asked: Annotated[Search, Query()], form: PostedForm) -> Response:
    """Subscribe to the search that the address names, or show the form again with its problem."""
    sent = {key: text_in(form, key) for key in ("name", "channel", "when", "at")}
    given = {
        "name": sent["name"],
        "channel": sent["channel"],
        "at": sent["at"] if sent["when"] == "digest" else None,
    }
    given |= {"query": asked.q, "language": visitor.language}
    try:
        wanted = files.validate(
            subscribing.WantedSubscription, {**given, "filters": asked.f}, files.FROM_OPTIONS
        )
        subscribing.subscribe(visitor.engine, visitor.member, list(visitor.topics(asked.topic)), wanted)
    except InvalidSettingsError as error:
        return _form(
            visitor, asked, sent, errors={key: without_key(key, each) for key, each in error.problems.items()}
        )
    except SubscriptionError as error:
        return _form(visitor, asked, sent, error)
    return visitor.redirect("/subscriptions", done="subscribed")


@router.get("/subscriptions")
def own_subscriptions(visitor: Member) -> Response:
    topics = visitor.topics()
    return render(
        visitor,
        "subscriptions.html",
        states=subscribing.own_subscriptions(visitor.engine, visitor.member, topics),
        titles={name: each.title or name for name, each in topics.items()},
    )


@router.post("/subscriptions")
def unsubscribe(visitor: Member, form: PostedForm) -> Response:
    """End one of the visitor's subscriptions. One that has ended already is no mistake."""
    if (topic := text_in(form, "topic")) in visitor.topics():
        subscribing.unsubscribe(visitor.engine, visitor.member, topic, text_in(form, "end"))
    return visitor.redirect("/subscriptions", done="unsubscribed")
