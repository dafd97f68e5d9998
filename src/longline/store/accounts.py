"""The tables of users, and of their sessions, API tokens and sign-in links."""

from typing import Literal, NamedTuple

from sqlalchemy import delete, exists, or_, select

from longline.store.schema import deliveries, keys, news, subscriptions, users
from longline.store.sql import Statements

KeyKind = Literal["session", "token", "link"]


class UserRow(NamedTuple):
    """An account, with the names of the topics that it may search."""

    name: str
    password_hash: str
    is_admin: bool
    topics: list[str]


class Key(NamedTuple):
    """A session, an API token or a sign-in link. Only the hash of its secret is stored."""

    hash: str
    user_name: str
    kind: KeyKind
    label: str
    made_at: float
    expires_at: float | None


class Users(Statements):
    """The table of accounts."""

    def get(self, name: str) -> UserRow | None:
        row = self._connection.execute(select(users).where(users.c.name == name)).first()
        return UserRow._make(row) if row else None

    def all(self) -> list[UserRow]:
        return list(map(UserRow._make, self._connection.execute(select(users).order_by(users.c.name))))

    def has_admin(self) -> bool:
        return bool(self._connection.scalar(select(exists().where(users.c.is_admin))))

    def save(self, user: UserRow) -> None:
        self._upsert(users, [user._asdict()])

    def remove(self, name: str) -> None:
        """Delete an account with its subscriptions, which a later account of that name must not get."""
        own = select(subscriptions.c.id).where(subscriptions.c.user_name == name)
        for key in (news.c.subscription, deliveries.c.subscription, subscriptions.c.id):
            self._connection.execute(delete(key.table).where(key.in_(own)))
        self._connection.execute(delete(users).where(users.c.name == name))


class Keys(Statements):
    """The table of sessions, API tokens and sign-in links."""

    def add(self, key: Key) -> None:
        """Store a key, and delete those that have expired."""
        self._connection.execute(delete(keys).where(keys.c.expires_at < key.made_at))
        self._upsert(keys, [key._asdict()])

    def get(self, hashed: str, now: float) -> Key | None:
        """Return the key with this hash, unless it has expired."""
        is_current = or_(keys.c.expires_at.is_(None), keys.c.expires_at > now)
        row = self._connection.execute(select(keys).where(keys.c.hash == hashed, is_current)).first()
        return Key._make(row) if row else None

    def tokens(self) -> list[Key]:
        query = select(keys).where(keys.c.kind == "token").order_by(keys.c.made_at)
        return list(map(Key._make, self._connection.execute(query)))

    def remove(self, hashed: str) -> None:
        self._connection.execute(delete(keys).where(keys.c.hash == hashed))

    def remove_all(self, user: str, *kinds: KeyKind) -> None:
        self._connection.execute(delete(keys).where(keys.c.user_name == user, keys.c.kind.in_(kinds)))
