"""Settings for sending news: a topic's subscriptions, and the home's channels."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints

from longline.messages import Message
from longline.settings.secrets import REFERENCE
from longline.settings.section import Section
from longline.settings.values import Choice, Listed, TimeOfDay

EVERY_TOPIC = "*"
MAX_NAME_LENGTH = 100

# A comma or a space may stand inside an address, as between the recipients of a mail.
_BETWEEN_ADDRESSES = re.compile(r"[\s,，;；]+(?=[A-Za-z][\w+-]*://|\$\{\w+\}(?:$|[\s,，;；]))")


def split_addresses(text: str) -> list[str]:
    """Return the Apprise URLs in a text that has one or several."""
    return _BETWEEN_ADDRESSES.split(text.strip())


def _check_addresses(entries: list[str]) -> list[str]:
    addresses = [address for entry in entries for address in split_addresses(entry)]
    if not addresses or not all("://" in each or REFERENCE.match(each) for each in addresses):
        raise ValueError(
            Message(
                "setting-not-channel-address",
                "give an address such as wecombot://KEY, mailtos://… or json://host/path",
            )
        )
    return addresses


Addresses = Annotated[list[str], Listed, AfterValidator(_check_addresses)]
Language = Annotated[Literal["en", "zh"], Choice]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME_LENGTH)]


class SubscriptionSettings(Section):
    """One [[subscriptions]] entry: a query whose news is sent at once, or as a digest `at` a time of day."""

    name: Name
    query: str = ""
    to: Addresses = Field(repr=False)
    at: TimeOfDay | None = None
    language: Language = "en"


class ChannelSettings(Section):
    """One [[channels]] entry of the home: addresses to which readers may have these topics' news sent."""

    name: Name
    to: Addresses = Field(repr=False)
    topics: Annotated[list[str], Listed] = []

    def carries(self, topic: str) -> bool:
        return topic in self.topics or EVERY_TOPIC in self.topics
