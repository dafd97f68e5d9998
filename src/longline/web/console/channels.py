"""The console's page for the channels through which readers subscribe."""

from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import parse_qs

from fastapi import APIRouter, Response
from starlette.datastructures import FormData

from longline.errors import DeliveryError, InvalidSettingsError, SettingsError
from longline.messages import Message, about, joined
from longline.service import channels
from longline.settings.subscriptions import EVERY_TOPIC, ChannelSettings
from longline.web.access import Admin, PostedForm, text_in, texts_in
from longline.web.console.fields import without_key
from longline.web.rendering import Problem, render
from longline.web.visitor import Visitor

router = APIRouter()


class ShownChannel(NamedTuple):
    """A channel without its addresses."""

    name: str
    topics: list[str]
    services: list[str]
    problem: Message | None = None


def _shown(visitor: Visitor, channel: ChannelSettings) -> ShownChannel:
    try:
        return ShownChannel(channel.name, channel.topics, channels.services_of(visitor.engine, channel.to))
    except SettingsError as error:
        return ShownChannel(channel.name, channel.topics, [], Message.of(error))


def _show(
    visitor: Visitor,
    search: str,
    form: FormData | None = None,
    problem: Problem = None,
    errors: Mapping[str, Message] = {},
) -> Response:
    """Render the page. A refused `form` is filled in again, apart from its address."""
    adding = form if form is not None and text_in(form, "action") == "add" else None
    return render(
        visitor,
        "console/channels.html",
        400 if problem or errors else 200,
        channels=[_shown(visitor, each) for each in visitor.engine.home.settings().channels],
        topics=visitor.topics(),
        every_topic=EVERY_TOPIC,
        typed_name=text_in(adding, "name") if adding else "",
        ticked=texts_in(adding, "topics") if adding else parse_qs(search).get("topic", []),
        opened=text_in(form, "name") if form is not None and adding is None else None,
        problem=problem,
        errors=errors,
    )


@router.get("/channels")
def channels_page(visitor: Admin, search: str = "") -> Response:
    """Show the channels. `search` is the query string of a subscription that waits for the first one."""
    return _show(visitor, search)


@router.post("/channels")
def change(visitor: Admin, form: PostedForm, search: str = "") -> Response:
    """Add, change, try or delete a channel, as the posted form asks."""
    name = text_in(form, "name")
    try:
        return _change(visitor, form, search)
    except InvalidSettingsError as error:
        errors = {
            "to" if ".to" in key else "name": without_key(key, each) for key, each in error.problems.items()
        }
        return _show(visitor, search, form, errors=errors)
    except (SettingsError, DeliveryError) as error:
        return _show(visitor, search, form, about(name, error) if name else error)


def _change(visitor: Visitor, form: FormData, search: str) -> Response:
    engine, action, name = visitor.engine, text_in(form, "action"), text_in(form, "name")
    topics = [each for each in texts_in(form, "topics") if each in (EVERY_TOPIC, *engine.topics())]
    if action == "remove":
        channels.delete_channel(engine, name)
        return visitor.redirect("/admin/channels", done="removed")
    if action == "add":
        channels.add_channel(engine, name, text_in(form, "to"), topics)
        if search:
            return visitor.redirect("/subscribe", **parse_qs(search))
    else:
        channels.change_channel(engine, name, text_in(form, "to"), topics)
    if action != "test":
        return visitor.redirect("/admin/channels", done="saved")
    if warnings := channels.try_channel(engine, name, visitor.language):
        return _show(visitor, search, form, joined(warnings))
    return visitor.redirect("/admin/channels", done="channel_tested")
