"""The names that a system's files cannot have."""

import re
import sys

# Windows takes these for devices, whatever their suffix, and drops a dot at a name's end.
_RESERVED = re.compile(r"(?:CON|PRN|AUX|NUL|(?:COM|LPT)[0-9¹²³])(?:\..*)?|.*\.", re.IGNORECASE)


def is_reserved(name: str) -> bool:
    """Tell whether this system keeps a name for itself, so that no file or folder can have it."""
    return sys.platform == "win32" and _RESERVED.fullmatch(name) is not None
