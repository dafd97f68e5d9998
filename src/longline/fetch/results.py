"""What a fetch can give besides a `Response` that holds the page."""

from dataclasses import dataclass
from typing import NamedTuple

from longline.errors import FetchError
from longline.model import Decision, Outcome, Request, Response, Sign

_BY_STATUS = {401: Sign.REFUSED, 403: Sign.REFUSED, 451: Sign.REFUSED, 500: Sign.ERROR}
_BY_OUTCOME = {
    Outcome.NOT_FOUND: Sign.NOT_FOUND,
    Outcome.ROBOTS_DENIED: Sign.DISALLOWED,
    Outcome.NOINDEX: Sign.NOINDEX,
}


@dataclass(frozen=True, slots=True)
class Unchanged:
    """The page has not changed: the server answered 304, or its content is the same as last time."""

    validators: str | None = None  # the new validators, if the page was fetched whole
    is_noindex: bool = False  # the 304 itself asks that the page not be indexed


@dataclass(frozen=True, slots=True)
class Redirect:
    """The server points to another URL."""

    target: str
    status: int

    @property
    def is_permanent(self) -> bool:
        return self.status in (301, 308)


@dataclass(frozen=True, slots=True)
class Failure:
    """A fetch that gave no page, with what the scheduler needs to decide on a retry."""

    decision: Decision
    status: int | None = None
    transient: bool = False  # another try may succeed
    host_at_fault: bool = False  # its other pages would fail too
    retry_after: float | None = None  # seconds for which the host asks to be left alone
    requested: bool = True  # False if the page itself was never asked for
    meaning: Sign | None = None  # overrides the sign that the status would give

    @property
    def sign(self) -> Sign:
        """The sign that this failure gives of whether the site still has the page."""
        outcome = self.decision.outcome
        if self.meaning or self.host_at_fault:
            return self.meaning or Sign.SILENCE
        if outcome is Outcome.HTTP_ERROR:
            return _BY_STATUS.get(self.status or 0, Sign.SILENCE if self.transient else Sign.ERROR)
        return _BY_OUTCOME.get(outcome, Sign.SILENCE)


class Exchange(NamedTuple):
    """A request that a page has made in the browser, with its answer."""

    request: Request
    response: Response
    is_asset: bool = False  # a script or a style sheet, as against data or a page


class FailedError(FetchError):
    """An exception that carries a `Failure` up through a login or a plugin."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.decision.reason)
        self.failure = failure


FetchResult = Response | Unchanged | Redirect | Failure
