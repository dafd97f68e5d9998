"""Finding out why one of Apprise's plugins failed."""

import sys
from collections.abc import Callable

from requests import Response


class Witness:
    """A stand-in for one plugin's logger, which keeps the answer or the exception that the plugin logs about.

    A plugin returns only True or False, and its log lines lack the headers and the kind of network error. But it
    logs each outcome on the spot, so the answer is among the caller's variables, or the exception is being handled.
    """

    def __init__(self) -> None:
        self.response: Response | None = None
        self.error: BaseException | None = None
        self.complaint = ""  # the last warning, which may quote the address

    def __getattr__(self, level: str) -> Callable[..., None]:
        def log(text: object = "", *values: object, **_: object) -> None:
            answers = [each for each in sys._getframe(1).f_locals.values() if isinstance(each, Response)]
            if answers:
                self.response = answers[-1]
            if level in ("warning", "error"):
                self.error, self.complaint = sys.exception(), str(text) % values if values else str(text)

        return log
