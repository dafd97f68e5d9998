"""Longline: a self-hosted search engine for one subject."""

from typing import TYPE_CHECKING

from longline.errors import LonglineError

if TYPE_CHECKING:
    from longline.engine import Longline

__all__ = ["Longline", "LonglineError"]


def __getattr__(name: str) -> object:
    # Imported on first use, so that `longline --help` and the workers start quickly.
    if name == "Longline":
        from longline.engine import Longline

        return Longline
    raise AttributeError(f"module 'longline' has no attribute {name!r}")
