"""The same words for a socket's error on every system."""

import errno
import os
import sys

# Windows has no words for its sockets' error numbers, and asyncio gets other numbers still.
_ON_WINDOWS = {
    10013: "permission denied",
    10048: "address already in use",
    10049: "cannot assign requested address",
    **dict.fromkeys((10051, 1231), "network is unreachable"),
    **dict.fromkeys((10053, 1236), "software caused connection abort"),
    **dict.fromkeys((10054, 64), "connection reset by peer"),
    **dict.fromkeys((10060, 121), "connection timed out"),
    **dict.fromkeys((10061, 1225), "connection refused"),
    **dict.fromkeys((10065, 1232), "no route to host"),
}


def socket_error_words(error: OSError) -> str:
    """Return an error's cause in lower case, without the address that its own message may hold."""
    number = error.errno or errno.EIO
    if sys.platform == "win32":
        import ctypes

        cause = getattr(error, "os_error", error)  # aiohttp's copy lacks the system's own number
        if (number := cause.winerror or number) in _ON_WINDOWS or cause.winerror or number > 10_000:
            return _ON_WINDOWS.get(number) or ctypes.FormatError(number).rstrip(". ").lower()
    return os.strerror(number).lower()
