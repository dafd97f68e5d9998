"""Who calls a tool, and so what they may read."""

from functools import cached_property

from longline.accounts.accounts import User
from longline.engine import Longline
from longline.messages import Message
from longline.search.deadline import Deadline
from longline.service.rights import Rights


class Caller(Rights):
    """The sender of one call to a tool. Only a token gives rights, and it is looked up for each call."""

    def __init__(
        self,
        engine: Longline,
        token: str,
        root_url: str,
        deadline: Deadline,
        client: str,
        token_advice: Message,
    ) -> None:
        """`client` tells callers apart in the query log, and `token_advice` says how to send a token."""
        super().__init__(root_url)
        self.engine = engine
        self.deadline = deadline
        self.client = client
        self._token = token
        self._token_advice = token_advice

    @cached_property
    def user(self) -> User | None:
        return self.engine.accounts.user_with_key(self._token, "token", "link") if self._token else None

    @property
    def has_wrong_token(self) -> bool:
        """Whether they sent a token that is unknown or revoked, and so count as a stranger."""
        return bool(self._token) and self.user is None

    @property
    def access_advice(self) -> Message:
        """What limits their access, and how to get more. It does not say whether there is any private topic."""
        if self.user:
            return Message(
                "mcp-ask-admin",
                "an admin can make topics, and give {name} access to them",
                name=self.user.name,
            )
        cause = (
            Message("mcp-wrong-token", "the token is unknown or revoked, so only public topics are searched")
            if self._token
            else Message("mcp-no-token", "without a token, only public topics are searched")
        )
        return Message("mcp-access-advice", "{cause}; {advice}", cause=cause, advice=self._token_advice)
