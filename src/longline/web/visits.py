"""Remembers in cookies how far a reader has seen a topic, so that strangers too are told what is new.

A lasting cookie says what the reader has seen. A brief one says what they had seen when this visit began, so that
a reload, or a search and a return, shows the same news.
"""

import re
import time
from typing import NamedTuple

from fastapi import Response

from longline.web.guards import VISIT_COOKIES
from longline.web.visitor import Visitor

VISIT_SECONDS = 30 * 60  # without a look at the topic, after which the next look is a new visit
SEEN_SECONDS = 365 * 24 * 3600

_SEEN = re.compile(r"([0-9]{1,15})-([0-9]{1,10})")


class Seen(NamedTuple):
    """A position in a topic's change log, and when a reader had seen all that had arrived up to it."""

    position: int
    at: int


class Visits:
    """One reader's visits to the topic whose pages are at `path`."""

    def __init__(self, visitor: Visitor, path: str) -> None:
        self._visitor = visitor
        self._path = visitor.base + path
        home = visitor.cookie_name.rpartition("-")[2]
        self._lasting, self._brief = (f"{VISIT_COOKIES}{kind}-{home}" for kind in ("seen", "since"))

    @property
    def last(self) -> Seen | None:
        """What the reader had seen before this visit, or None at their first look."""
        return self._read(self._brief) or self._read(self._lasting)

    def note(self, response: Response, position: int) -> None:
        """Remember that the reader has now been shown what arrived up to a position."""
        now, last = Seen(position, int(time.time())), self.last
        self._write(response, self._lasting, now, SEEN_SECONDS)
        # A topic that was made again, or restored, may not have come as far.
        self._write(response, self._brief, last if last and last.position <= position else now, VISIT_SECONDS)

    def prolong(self, response: Response) -> Response:
        """Keep a visit going while the reader looks at the topic's other pages, and return the response."""
        if since := self._read(self._brief):
            self._write(response, self._brief, since, VISIT_SECONDS)
        return response

    def _read(self, name: str) -> Seen | None:
        found = _SEEN.fullmatch(self._visitor.request.cookies.get(name, ""))
        return Seen(int(found[1]), int(found[2])) if found else None

    def _write(self, response: Response, name: str, seen: Seen, seconds: int) -> None:
        response.set_cookie(name, f"{seen.position}-{seen.at}", seconds, path=self._path, httponly=True)
