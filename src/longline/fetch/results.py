"""What a request can come to: a Response with a body, or one of these."""

from dataclasses import dataclass

from longline.model import Decision, Response


@dataclass(frozen=True, slots=True)
class Redirect:
    target: str
    status: int

    @property
    def is_permanent(self) -> bool:
        return self.status in (301, 308)


@dataclass(frozen=True, slots=True)
class Failure:
    decision: Decision
    status: int | None = None
    transient: bool = False  # another try may succeed
    host_at_fault: bool = False  # its other pages would fail too
    retry_after: float | None = None  # seconds for which the host asks to be left alone
    requested: bool = True  # False if the page itself was never asked for


Result = Response | Redirect | Failure
