"""Finding, creating and calling a topic's plugins, so that an error names the plugin that raised it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from functools import cache, lru_cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, NamedTuple

from pluggy import PluginManager

from longline.errors import FetchError, LoginError, PluginError, SettingsError, UnreadableError
from longline.messages import Message, about
from longline.model import Decision, Document, Link, Outcome, Page, Request, Response
from longline.plugins.hooks import NAMESPACE, Hooks, Http, SignIn, Subject
from longline.settings.topic import TopicSettings

MAX_BONUS = 20.0  # log-odds: certainty, either way
MAX_ERROR_LENGTH = 300  # characters of a plugin's exception, which is stored with each page that it fails
CACHED_SETTINGS = 16  # versions of settings whose plugins one process keeps

_SCORE_BY_SUBJECT = "score_link, with the subject"


@cache
def installed() -> dict[str, EntryPoint]:
    """Return the entry points of all installed plugins, by name."""
    return {point.name: point for point in sorted(entry_points(group=NAMESPACE))}


def is_built_in(name: str) -> bool:
    return installed()[name].module.startswith("longline.")


def enabled_in(settings: TopicSettings) -> list[str]:
    """Return the names of a topic's plugins in calling order. Raises SettingsError for a missing one."""
    for name, chosen in settings.plugins.items():
        if chosen.enabled and name not in installed():
            raise SettingsError(about(f"plugins.{name}", _not_installed(name)))
    own = [name for name, each in settings.plugins.items() if each.enabled and not is_built_in(name)]
    off = {name for name, each in settings.plugins.items() if not each.enabled}
    return own + [name for name in installed() if is_built_in(name) and name not in off]


def _not_installed(name: str) -> Message:
    if close := get_close_matches(name, installed(), n=1):
        return Message(
            "plugin-misspelled", "no such plugin is installed; did you mean {plugin}?", plugin=close[0]
        )
    return Message(
        "plugin-not-installed", "no such plugin is installed; install it with pip, beside Longline"
    )


class LinkScores(NamedTuple):
    """The log-odds that plugins give some links, and by place the refusals of those on which one has failed."""

    scores: list[float]
    failures: dict[int, Decision]


class Plugins:
    """One topic's plugins, with a method to call each hook. A plugin's bug is raised as PluginError."""

    def __init__(self, settings: TopicSettings) -> None:
        manager = PluginManager(NAMESPACE)
        manager.add_hookspecs(Hooks)
        for name in reversed(enabled_in(settings)):  # pluggy calls the last one first
            options = settings.plugins[name].model_extra if name in settings.plugins else None
            try:
                manager.register(installed()[name].load()(settings, **options or {}), name)
                manager.check_pending()
            except Exception as error:
                cause = Message("plugin-cannot-start", "it cannot start: {cause}", cause=_describe(error))
                raise SettingsError(about(f"plugins.{name}", cause)) from error
        self.named = manager.get_plugin  # gives None for one that is off
        self._calls = {name: each.get_hookimpls()[::-1] for name, each in vars(manager.hook).items()}
        scorers = self._calls["score_link"]
        self._calls["score_link"] = [each for each in scorers if "subject" not in each.argnames]
        self._calls[_SCORE_BY_SUBJECT] = [each for each in scorers if "subject" in each.argnames]

    def _results(self, hook: str, expected: Any, **arguments: Any) -> Iterator[tuple[str, Any]]:
        """Call a hook in each plugin, and yield the plugin's name with each result that is not None.

        pluggy's own loop could not say which plugin raised, or pass one's result to the next.
        """
        for each in self._calls[hook]:
            try:
                if (result := each.function(*map(arguments.__getitem__, each.argnames))) is None:
                    continue
                _checked(result, expected)
            except Exception:
                with _attributed_to(each.plugin_name):
                    raise
            yield each.plugin_name, result
            if isinstance(result, Document):
                arguments["document"] = result

    async def _first_response(self, hook: str, **arguments: Any) -> Response | None:
        for name, pending in self._results(hook, object, **arguments):
            with _attributed_to(name):
                if response := _checked(await pending, Response):
                    assert isinstance(response, Response)
                    return response
        return None

    async def fetch(self, request: Request, http: Http) -> Response | None:
        return await self._first_response("fetch", request=request, http=http)

    async def log_in(self, session: SignIn) -> Response | None:
        return await self._first_response("log_in", session=session)

    async def close(self) -> None:
        await self._first_response("close")

    def _for_each(
        self, hook: str, expected: Any, links: Sequence[Link], **others: Any
    ) -> Iterator[tuple[int, str, Any]]:
        """Call a hook on each link, and yield the link's place and the plugin's name with each result but None.

        A plugin's fault is yielded as a PluginError.
        """
        for each in self._calls[hook]:
            name, arguments = each.plugin_name, [others.get(name) for name in each.argnames]
            place = each.argnames.index("link") if "link" in each.argnames else None
            for at, link in enumerate(links):
                if place is not None:
                    arguments[place] = link
                try:
                    if (result := each.function(*arguments)) is not None:
                        yield at, name, _checked(result, expected)
                except Exception:
                    yield at, name, _as_plugin_error(name)

    def refusals(self, links: Sequence[Link]) -> dict[int, Decision]:
        """Return, by place, the first refusal of each link by a `filter_url` hook. A hook that fails refuses it too."""
        refusals: dict[int, Decision] = {}
        for at, name, why in self._for_each("filter_url", (str, Decision), links):
            refusals.setdefault(at, _as_refusal(name, why))
        return refusals

    def parse(self, response: Response, link_text: str) -> Page | None:
        """Return the page from the first plugin that parses the response, or None if none does."""
        results = self._results("parse", Page, response=response, link_text=link_text)
        return next((page for _, page in results), None)

    def filter_document(self, document: Document, url: str) -> Document:
        """Return the document after each plugin has had its chance to change it."""
        results = self._results("filter_document", Document, document=document, url=url)
        return [document, *(changed for _, changed in results)][-1]

    def bonuses(self, links: Sequence[Link], document: Document) -> LinkScores:
        """Sum each link's scores that do not depend on the subject. They are stored with the link."""
        return self._sums("score_link", links, document=document)

    def subject_scores(self, links: Sequence[Link], document: Document, subject: Subject) -> LinkScores:
        """Sum each link's scores that depend on the subject."""
        return self._sums(_SCORE_BY_SUBJECT, links, document=document, subject=subject)

    def _sums(self, hook: str, links: Sequence[Link], **others: Any) -> LinkScores:
        sums, failures = dict[int, float](), dict[int, Decision]()
        for at, name, score in self._for_each(hook, (int, float), links, **others):
            if isinstance(score, PluginError):
                failures.setdefault(at, _as_refusal(name, score))
            else:
                sums[at] = sums.get(at, 0.0) + score
        scores = [0.0] * len(links)
        for at in sums.keys() - failures.keys():
            scores[at] = max(-MAX_BONUS, min(MAX_BONUS, sums[at]))
        return LinkScores(scores, failures)


def _as_refusal(plugin: str, why: str | Decision | PluginError) -> Decision:
    if isinstance(why, PluginError):
        return Decision(Outcome.PLUGIN_FAILED, Message.of(why))
    if isinstance(why, str):
        return _excluded_by(plugin, why)
    # A plugin may have given it a plain str for a reason.
    return why if isinstance(why.reason, Message) else Decision(why.outcome, Message.of(why.reason))


def _as_plugin_error(name: str) -> PluginError:
    """Return the exception that is being handled as a plugin's fault, or raise it again if it is none."""
    try:
        with _attributed_to(name):
            raise
    except PluginError as error:
        return error


@lru_cache(maxsize=1024, typed=True)  # a filter gives many links the same reason
def _excluded_by(plugin: str, why: str) -> Decision:
    reason = Message("plugin-excluded-link", "{reason} (plugin {plugin})", reason=why, plugin=plugin)
    return Decision(Outcome.EXCLUDED, reason)


def _checked(result: Any, expected: Any) -> Any:
    if result is not None and not isinstance(result, expected):
        raise TypeError(
            Message("plugin-wrong-type", "its hook may not return a {type}", type=type(result).__name__)
        )
    return result


@contextmanager
def _attributed_to(name: str) -> Iterator[None]:
    """Turn an unexpected exception from a plugin that is not built in into a PluginError."""
    try:
        yield
    except (FetchError, LoginError, UnreadableError):
        raise  # a plugin's way to say that the site or the page is at fault
    except Exception as error:
        if is_built_in(name):
            raise
        raise PluginError(
            Message(
                "plugin-raised", "the plugin {plugin} raised {cause}", plugin=name, cause=_describe(error)
            )
        ) from error


def _describe(error: Exception) -> Message:
    """Return an exception's type and its text, on one short line."""
    kind, message = type(error).__name__, Message.of(error)
    line = " ".join(message.split())[:MAX_ERROR_LENGTH]
    return about(kind, message if message == line else line) if line else Message.of(kind)


_recent: list[tuple[TopicSettings, Plugins]] = []


def plugins_of(settings: TopicSettings) -> Plugins:
    """Return cached plugins for these settings, for the hooks that keep no state.

    Settings are compared by value, because a worker gets a new copy of them with each topic model.
    """
    if _recent and (latest := _recent[0])[0] is settings:
        return latest[1]
    plugins = next((each for known, each in _recent if known == settings), None) or Plugins(settings)
    _recent[:] = [(settings, plugins), *(each for each in _recent if each[1] is not plugins)][
        :CACHED_SETTINGS
    ]
    return plugins
