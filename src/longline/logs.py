"""Logging through the standard library, with secrets taken out before any handler sees a line.

INFO has a line for each fetch and each decision. WARNING has what the owner may need to act on.
"""

import logging
import re
from collections.abc import Iterable
from concurrent.futures import Future
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any
from urllib.parse import quote, quote_plus

ROOT = "longline"
MASK = "********"
MIN_SECRET_LENGTH = 4  # masking a shorter one would garble every line, and so give it away
FILE_BYTES = 5 * 2**20  # about a day of a polite crawl of one site
OLDER_FILES = 3

_FORMAT = "%(asctime)s %(levelname)s %(name)s: %(message)s"
_SECRET_IN_ADDRESS = re.compile(
    r"(://)[^/\s]+(?=@)|([?&;][\w.-]*(?:pass|pwd|secret|token|key|sig|credential|auth|session|ticket)[\w.-]*=)[^&;\s]+",
    re.IGNORECASE,
)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")  # crawled text must not forge a line
_secrets: list[str] = []  # the longest first, since one may hold another

# A program that uses the Python API chooses its own handlers.
logging.getLogger(ROOT).addHandler(logging.NullHandler())


def get_logger(name: str) -> logging.Logger:
    """Return a module's logger, which masks secrets. Use it in place of `logging.getLogger`."""
    logger = logging.getLogger(name)
    logger.addFilter(_mask_record)
    return logger


def hide_in_logs(secrets: Iterable[str]) -> None:
    """Have these values masked in every later line of this process, also where an address escapes them."""
    wanted = (each for each in secrets if len(each) >= MIN_SECRET_LENGTH)
    forms = {form for each in wanted for form in (each, quote(each, safe=""), quote_plus(each))}
    if not forms.issubset(_secrets):
        _secrets[:] = sorted(forms.union(_secrets), key=len, reverse=True)


def _masked(text: str) -> str:
    for secret in _secrets:
        text = text.replace(secret, MASK)
    return _SECRET_IN_ADDRESS.sub(rf"\1\2{MASK}", text)


def _mask_record(record: logging.LogRecord) -> bool:
    record.msg, record.args = _CONTROL.sub(" ", _masked(record.getMessage())), None
    if record.exc_info:
        record.exc_text, record.exc_info = _masked(logging.Formatter().formatException(record.exc_info)), None
    return True


def send_logs_to(handler: logging.Handler, level: int) -> None:
    """Have a handler take Longline's lines from `level` up, and asyncio's reports of tasks that failed unseen."""
    handler.setFormatter(logging.Formatter(_FORMAT, "%Y-%m-%d %H:%M:%S"))
    logging.getLogger(ROOT).setLevel(level)
    for logger in (logging.getLogger(ROOT), get_logger("asyncio")):
        logger.addHandler(handler)


def rotating_file(path: Path) -> logging.Handler:
    """Open a log file of bounded size. Only one process may write to it at a time."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return _RotatingFile(path, "a", FILE_BYTES, OLDER_FILES, "utf-8", errors="replace")


class _RotatingFile(RotatingFileHandler):
    """Writes on while Windows will not rename a log that is being read. Python's own would lose lines and files."""

    def doRollover(self) -> None:
        if self.stream:
            self.stream.close()
        files = [Path(self.baseFilename + f".{age}" * (age > 0)) for age in range(self.backupCount + 1)]
        free = next((age for age, file in enumerate(files) if not file.exists()), self.backupCount)
        with suppress(PermissionError):
            for age in range(free, 0, -1):
                files[age - 1].replace(files[age])
        self.stream = self._open()


def log_failure(work: Future[Any], logger: logging.Logger, what: str) -> None:
    """Log the exception of work whose result nobody waits for, once it ends."""

    def log(done: Future[Any]) -> None:
        if error := done.exception():
            logger.error("%s failed: %s", what, error, exc_info=error)

    work.add_done_callback(log)
