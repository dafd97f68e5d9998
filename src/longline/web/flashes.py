"""Carries what a form's handler has to show across its redirect, so that a reload repeats nothing."""

import threading
import time
from typing import Any

from longline.web.visitor import Visitor

LIFE_SECONDS = 60.0  # a flash may be a secret, and is fetched at once

_lock = threading.Lock()


def _flashes(visitor: Visitor) -> dict[tuple[str, str], tuple[float, Any]]:
    """Return the server's waiting flashes, by their user's key and their page, after dropping the old ones."""
    state, now = visitor.request.app.state, time.monotonic()
    state.flashes = {key: each for key, each in getattr(state, "flashes", {}).items() if each[0] > now}
    flashes: dict[tuple[str, str], tuple[float, Any]] = state.flashes
    return flashes


def leave_flash(visitor: Visitor, value: object) -> None:
    """Keep a value, in memory only, for this user's next view of the page that was posted to."""
    with _lock:
        _flashes(visitor)[visitor.token or visitor.session, visitor.path] = (
            time.monotonic() + LIFE_SECONDS,
            value,
        )


def take_flash(visitor: Visitor) -> Any:
    """Return and forget the value that was left for this user on this page, or None."""
    with _lock:
        return _flashes(visitor).pop((visitor.token or visitor.session, visitor.path), (0.0, None))[1]
