"""A user's own subscriptions, which go through the channels that an admin has named."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from longline.accounts.accounts import User
from longline.engine import Longline
from longline.errors import SubscriptionError
from longline.messages import Message
from longline.search.results import SearchRequest
from longline.service.channels import channels_for
from longline.settings.section import Section
from longline.settings.subscriptions import MAX_NAME_LENGTH, Language
from longline.settings.values import TimeOfDay
from longline.store.subscriptions import Subscription
from longline.subscriptions import registry
from longline.subscriptions.states import SubscriptionState

# A failure's cause may name a mail server or a recipient, which are an admin's to know.
_HELD_UP = Message("subscription-held-up", "its news cannot be sent at present; an admin can see why")
_EVERYTHING = Message("subscription-everything", "Everything new")


class WantedSubscription(Section):
    """A search whose news a user wants."""

    channel: str
    query: str = ""
    filters: list[str] = Field([], description="They read as part of the query.")
    name: Annotated[str, Field(max_length=MAX_NAME_LENGTH)] = Field("", description="By default the query.")
    at: TimeOfDay | None = Field(
        None, description="The time of a daily digest, as 08:00. Without it, news goes at once."
    )
    language: Language = "en"


def subscribe(engine: Longline, user: User, topics: Sequence[str], wanted: WantedSubscription) -> list[str]:
    """Subscribe in each of the topics that the channel carries, and return those. The user must be free to read them."""
    text = SearchRequest(wanted.query, filters=tuple(wanted.filters)).text
    name = wanted.name.strip() or text.strip()[:MAX_NAME_LENGTH] or _EVERYTHING.in_language(wanted.language)
    carried = [each for each in topics if wanted.channel in (it.name for it in channels_for(engine, [each]))]
    if not carried:
        raise SubscriptionError(
            Message(
                "subscription-no-channel", "no channel named {name} carries this topic", name=wanted.channel
            )
        )
    subscription = Subscription(
        0,
        "reader",
        name,
        wanted.query.strip(),
        wanted.filters,
        wanted.at,
        wanted.language,
        user.name,
        wanted.channel,
    )
    for topic in carried:
        registry.subscribe(engine.runtime.topic(topic), subscription)
    return carried


def own_subscriptions(engine: Longline, user: User, topics: Iterable[str]) -> list[SubscriptionState]:
    """Return a user's subscriptions in some topics."""
    own = [each for topic in topics for each in engine.subscriptions(topic) if each.user == user.name]
    return (
        own if user.is_admin else [replace(each, problems=[_HELD_UP] * bool(each.problems)) for each in own]
    )


def unsubscribe(engine: Longline, user: User, name: str, key: str) -> bool:
    """End one of a user's subscriptions or, for an admin, anyone's. Return whether there was such a one."""
    topic = engine.runtime.topic(name)
    ended = [
        each.id
        for each in registry.refresh(topic)
        if str(each.id) == key and each.origin == "reader" and (user.is_admin or each.user_name == user.name)
    ]
    registry.unsubscribe(topic, ended)
    return bool(ended)
