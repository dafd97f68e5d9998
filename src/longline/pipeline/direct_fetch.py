"""A topic's access to the web outside the frontier: trying its logins, and fetching pages the owner names."""

from dataclasses import dataclass, field

from longline.errors import FetchError, LoginError, SettingsError, SourceError
from longline.fetch.access import WebAccess
from longline.fetch.host import PageRequests
from longline.fetch.login.authenticator import LoginHistory
from longline.fetch.pacing import HostRestingError
from longline.fetch.responses import interpret
from longline.fetch.results import Failure, Redirect
from longline.messages import Message
from longline.model import Request, Response
from longline.plugins.manager import plugins_of
from longline.runtime import Topic
from longline.settings.home import Home
from longline.store.topic import TopicStore
from longline.system.privacy import command_to_make_private, is_open_to_others
from longline.urls import host_of


@dataclass(frozen=True, slots=True)
class _StoredLoginHistory:
    """The `LoginHistoryStore` that keeps each site's history in the topic's notes."""

    store: TopicStore

    def get(self, site: str) -> LoginHistory:
        with self.store.read() as tx:
            return LoginHistory(*tx.notes.get(f"login {site}") or ())

    def set(self, site: str, history: LoginHistory) -> None:
        with self.store.write_beside() as tx:
            tx.notes.set(f"login {site}", history)


def check_access(topic: Topic) -> None:
    """Raise SettingsError if a plugin cannot start, or other users can open a file with a login's secret."""
    plugins_of(topic.settings)
    path = Home(topic.home).topic_path(topic.name)
    if any(login.has_written_secret for login in topic.settings.logins) and is_open_to_others(path):
        raise SettingsError(
            Message(
                "topic-file-exposes-secret",
                "{path}: it holds a login's secret, and other users can open it; "
                "write ${{NAME}} there and put NAME in secrets.toml, or run: {command}",
                command=command_to_make_private(path),
                path=path,
            )
        )


def open_web(topic: Topic, *also_trusted: str) -> WebAccess:
    """Check the topic's settings, and return its web access, which trusts `also_trusted` as it does seeds."""
    check_access(topic)
    return WebAccess(topic.settings, topic.home, _StoredLoginHistory(topic.store), also_trusted)


@dataclass(slots=True)
class LoginTrial:
    """The result of trying one login, with the steps that were taken."""

    url: str
    steps: list[Message] = field(default_factory=list)
    problem: Message | None = None
    is_proven: bool = False  # else nothing shows that it failed, which is weaker
    remarks: list[Message] = field(default_factory=list)


async def try_logins(topic: Topic, only: int | None) -> list[LoginTrial]:
    """Try each of the topic's logins, or only the one at the index `only`."""
    trials = []
    async with open_web(topic) as web:
        for session in web.sessions if only is None else web.sessions[only : only + 1]:
            authenticator, url = session.authenticator, session.authenticator.login.url
            trials.append(trial := LoginTrial(url))
            try:
                await authenticator.sign_in(
                    PageRequests(web.host(host_of(url)), url, session), trial.steps.append
                )
                trial.is_proven = authenticator.is_proven
            except LoginError as error:
                trial.problem = Message.of(error)
            except HostRestingError:
                trial.problem = Message(
                    "login-trial-wait-too-long", "the site asks for too long a wait between requests"
                )
            if url.startswith("http:"):
                trial.remarks.append(
                    Message(
                        "login-trial-unencrypted",
                        "the address is http, so the password crosses the network unencrypted",
                    )
                )
    return trials


async def fetch_named(topic: Topic, url: str, obey_robots: bool = True) -> Response:
    """Fetch a URL that the owner names, following redirects. Raise SourceError if that fails.

    Its host is trusted as a seed's is; the hosts that it redirects to are not.
    """
    request, limit = Request(url), topic.settings.crawl.max_redirects
    async with open_web(topic, url) as web:
        for _ in range(limit + 1):
            host = web.host(host_of(request.url))
            try:
                if obey_robots:
                    result = await host.fetch(request)
                else:
                    result = interpret(request, await host.exchange(request, None, request.url))
            except HostRestingError:
                raise SourceError(
                    Message(
                        "named-wait-too-long",
                        "{host} asks for too long a wait between requests",
                        host=host_of(request.url),
                    )
                ) from None
            except (FetchError, LoginError) as error:
                raise _cannot_fetch(url, Message.of(error)) from None
            if isinstance(result, Failure):
                raise _cannot_fetch(url, result.decision.reason)
            if isinstance(result, Response):
                return result
            request = Request(result.target) if isinstance(result, Redirect) else request
    raise _cannot_fetch(
        url, Message("named-redirect-limit", "it redirects more than {limit} times", limit=limit)
    )


def _cannot_fetch(url: str, cause: Message) -> SourceError:
    return SourceError(Message("named-fetch-failed", "cannot fetch {url}: {cause}", url=url, cause=cause))
