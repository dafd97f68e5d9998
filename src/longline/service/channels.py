"""Makes, changes, tries and deletes the home's channels."""

from collections.abc import Sequence
from contextlib import suppress
from uuid import uuid4

from longline.channels.channel import open_channel
from longline.channels.notification import Item, Notification
from longline.engine import Longline
from longline.errors import InvalidSettingsError, SettingsError
from longline.messages import Message
from longline.settings.editing import HomeFile
from longline.settings.secrets import Secrets
from longline.settings.subscriptions import ChannelSettings, split_addresses
from longline.settings.topic import TopicSettings
from longline.store.topic import subscribed_names
from longline.subscriptions.registry import unsubscribe


def services_of(engine: Longline, written: Sequence[str]) -> list[str]:
    """Return the service of each of some addresses, or raise SettingsError if one cannot be used."""
    return [open_channel(address).service for address in _addresses(engine, written)]


def _addresses(engine: Longline, written: Sequence[str]) -> list[str]:
    return [each for entry in written for each in split_addresses(Secrets(engine.home.path).fill(entry))]


def channels_for(engine: Longline, topics: Sequence[str]) -> list[ChannelSettings]:
    """Return the channels that carry any of these topics."""
    return [each for each in engine.home.last_valid_settings().channels if any(map(each.carries, topics))]


def add_channel(engine: Longline, name: str, to: str, topics: Sequence[str]) -> None:
    """Add a channel to longline.toml. Its addresses go to secrets.toml."""
    position = len(engine.home.settings().channels)
    _save(engine, position, {"name": name, "to": to.strip(), "topics": list(topics)})


def change_channel(engine: Longline, name: str, to: str, topics: Sequence[str]) -> None:
    """Change which topics a channel carries and, unless `to` is blank, its addresses."""
    _save(
        engine, _position(engine, name), {"topics": list(topics)} | ({"to": to.strip()} if to.strip() else {})
    )


def check_addresses(engine: Longline, key: str, written: Sequence[str]) -> None:
    """Raise InvalidSettingsError for the setting `key` if one of the addresses cannot be used."""
    try:
        services_of(engine, written)
    except SettingsError as error:
        raise InvalidSettingsError(Message.of(error), {key: Message.of(error)}) from None


def _save(engine: Longline, position: int, values: dict[str, object]) -> None:
    if to := values.get("to"):
        check_addresses(engine, f"channels.{position}.to", [str(to)])
    HomeFile(engine.home).change({"channels": {str(position): values}})


def delete_channel(engine: Longline, name: str) -> None:
    """Delete a channel, with the subscriptions that go through it."""
    position = _position(engine, name)
    for topic_name in subscribed_names(engine.runtime.database()):
        topic = engine.runtime.topic(topic_name, TopicSettings())  # its own file may be broken
        with topic.store.read() as tx:
            ended = [each.id for each in tx.subscriptions.all() if each.channel == name]
        unsubscribe(topic, ended)
    HomeFile(engine.home).change({"channels": {str(position): None}})


def forget_topic(engine: Longline, topic: str) -> None:
    """Take a deleted topic from its channels, which would otherwise carry a later topic of the same name."""
    with suppress(SettingsError):  # a file with a mistake cannot be edited
        if patch := {
            str(position): {"topics": [name for name in each.topics if name != topic]}
            for position, each in enumerate(engine.home.settings().channels)
            if topic in each.topics
        }:
            HomeFile(engine.home).change({"channels": patch})


def try_channel(engine: Longline, name: str, language: str) -> list[Message]:
    """Send a test message to each of a channel's addresses. Raise DeliveryError if one fails, and return any warnings."""
    channel = engine.home.settings().channels[_position(engine, name)]
    titles = [
        settings.title or topic
        for topic in filter(channel.carries, engine.topics())
        if (settings := _valid_settings(engine, topic))
    ]
    heading = Message("channel-test-heading", "A test of the channel {name}", name=name)
    text = Message(
        "channel-test-text", "News from these topics can be sent here: {topics}", topics=titles or ["–"]
    )
    key = uuid4().hex
    test = Notification(key, heading.in_language(language), [Item(key, text.in_language(language), None)])
    return list(filter(None, [open_channel(each).send(test) for each in _addresses(engine, channel.to)]))


def _valid_settings(engine: Longline, topic: str) -> TopicSettings | None:
    with suppress(SettingsError):
        return engine.home.topic(topic)
    return None


def _position(engine: Longline, name: str) -> int:
    for position, each in enumerate(engine.home.settings().channels):
        if each.name == name:
            return position
    raise SettingsError(Message("channel-unknown", "there is no channel named {name}", name=name))
