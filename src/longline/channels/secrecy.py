"""Taking an address out of what a server or a library says."""

import re
from urllib.parse import unquote

from longline.channels.text import one_line
from longline.logs import MASK, MIN_SECRET_LENGTH

MAX_QUOTED = 200  # characters

_OPTION_NAME = re.compile(r"[?&][^=&]*=")
_SEPARATORS = re.compile(r"[\s/:@,]+")
# These are in everyone's webhook addresses, and in the services' errors too.
_PUBLIC_WORDS = {"hook", "robot", "send", "services", "webhook"}


def masked(text: str, address: str) -> str:
    """Return the start of a text, on one line, with a mask for each part of the address that it repeats."""
    parts = _SEPARATORS.split(_OPTION_NAME.sub(" ", address.partition("://")[2]))
    pieces = {piece for part in parts for piece in (part, unquote(part), *_SEPARATORS.split(unquote(part)))}
    forms = {piece for piece in pieces - _PUBLIC_WORDS if len(piece) >= MIN_SECRET_LENGTH}
    text = one_line(text[: 50 * MAX_QUOTED])
    if forms:
        longest_first = sorted(forms, key=len, reverse=True)
        text = re.sub("|".join(map(re.escape, longest_first)), MASK, text, flags=re.IGNORECASE)
    return text[:MAX_QUOTED]
