"""Which topics and pages a user or a stranger may read, on the site, in the API and through an assistant."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from longline.accounts.accounts import User
from longline.engine import Longline
from longline.errors import SettingsError, UnknownTopicError
from longline.hit_links import HitLinks
from longline.messages import Message
from longline.search.unkept import Audience
from longline.settings.topic import TopicSettings

NO_SUCH_TOPIC = Message("access-no-such-topic", "no such topic")


class Rights(HitLinks):
    """What the sender of one request may read. A subclass says which `user` that is."""

    engine: Longline

    @cached_property
    def user(self) -> User | None:
        """The user, or None for a stranger."""
        return None

    @property
    def is_admin(self) -> bool:
        return bool(self.user and self.user.is_admin)

    @property
    def audience(self) -> Audience:
        """Which of the pages that were not kept they may open."""
        return "review" if self.is_admin else "reader"

    def topic(self, name: str) -> TopicSettings:
        """Return a topic's settings, or raise UnknownTopicError if they may not search it."""
        if self.is_admin:
            return self.engine.home.topic(name)
        with suppress(SettingsError):  # a file that cannot be read does not say "public"
            settings = self.engine.home.topic(name)
            if self.user and self.user.may_read(name):
                return settings
            if settings.public and self.engine.runtime.topic(name, settings).is_public():
                return settings
        raise UnknownTopicError(NO_SUCH_TOPIC)

    def topics(self, wanted: Sequence[str] = ()) -> dict[str, TopicSettings]:
        """Return the settings of the `wanted` topics, or else of all that they may search."""
        if wanted:
            return {name: self.topic(name) for name in wanted}
        visible = {}
        for name in self.engine.topics():
            with suppress(UnknownTopicError, SettingsError):
                visible[name] = self.topic(name)
        return visible
