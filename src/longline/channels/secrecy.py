"""Taking an address out of what a server or a library says."""

import re
from urllib.parse import unquote

from longline.channels.text import one_line
from longline.logs import MASK, MIN_SECRET_LENGTH

MAX_QUOTED = 200  # characters

_OPTION_NAME = re.compile(r"[?&][^=&]*=")
_SEPARATORS = re.compile(r"[\s/:@,]+")


def masked(text: str, address: str) -> str:
    """Return the start of a text, on one line, with a mask for each part of the address that it repeats."""
    parts = _SEPARATORS.split(_OPTION_NAME.sub(" ", address.partition("://")[2]))
    forms = {form for part in parts for form in (part, unquote(part)) if len(form) >= MIN_SECRET_LENGTH}
    text = one_line(text[: 50 * MAX_QUOTED])
    if forms:
        longest_first = sorted(forms, key=len, reverse=True)
        text = re.sub("|".join(map(re.escape, longest_first)), MASK, text, flags=re.IGNORECASE)
    return text[:MAX_QUOTED]
