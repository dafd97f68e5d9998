"""Reads the site's logo, and tells by its content alone whether it is a picture and of what kind."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from io import BytesIO
from pathlib import Path
from xml.etree import ElementTree
from zlib import crc32

from longline.errors import SettingsError
from longline.logs import get_logger
from longline.messages import Message, about

MAX_LOGO_BYTES = 10**6  # with the rest of its form, it fits in a request of the usual size
MAX_LOGO_SIDE = 4096  # pixels
MAX_ICON_ASPECT = 1.5  # a wider logo could not be made out in a browser's tab
LIGHT_LEVEL = 215  # of 255; a logo that is lighter on average was drawn for a dark ground
SUFFIXES = {
    "image/png": ".png",
    "image/jpeg": ".jpg",
    "image/gif": ".gif",
    "image/webp": ".webp",
    "image/svg+xml": ".svg",
}

_log = get_logger(__name__)


@dataclass(frozen=True)
class Logo:
    """A picture that can be shown as the logo."""

    content: bytes
    media_type: str
    aspect: float  # its width over its height
    is_light: bool = False  # on a transparent ground, so that it needs a dark one

    @cached_property
    def checksum(self) -> int:
        return crc32(self.content)

    @property
    def suits_icon(self) -> bool:
        return 1 / MAX_ICON_ASPECT <= self.aspect <= MAX_ICON_ASPECT and not self.is_light


def as_logo(content: bytes) -> Logo:
    """Return a file's content as a logo. Raise SettingsError if it is too large or no picture."""
    if len(content) > MAX_LOGO_BYTES:
        raise SettingsError(logo_too_large())
    if logo := _as_drawing(content) or _as_bitmap(content):
        return logo
    raise SettingsError(Message("logo-not-picture", "the logo must be a PNG, JPEG, GIF, WebP or SVG picture"))


def logo_too_large() -> Message:
    return Message(
        "logo-too-large",
        "a logo may have {megabytes} MB, and {side} pixels a side; save it smaller",
        megabytes=MAX_LOGO_BYTES // 10**6,
        side=MAX_LOGO_SIDE,
    )


def load_logo(path: Path) -> Logo | Message:
    """Return the logo in a file, or else why it cannot be shown. Each version of the file is read once."""
    try:
        status = path.stat()
    except OSError:
        return _load(path, None)
    return _load(path, (status.st_mtime_ns, status.st_size, status.st_ino))


@lru_cache(8)
def _load(path: Path, _version: object) -> Logo | Message:
    try:
        with path.open("rb") as file:
            return as_logo(file.read(MAX_LOGO_BYTES + 1))
    except SettingsError as error:
        problem = about(path.name, Message.of(error))
    except OSError:
        problem = Message("logo-unreadable", "the logo {path} is missing, or cannot be read", path=path)
    _log.warning("%s", problem)
    return problem


def _as_drawing(content: bytes) -> Logo | None:
    try:
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, ValueError, LookupError):  # the last two for an encoding that it lacks
        return None
    if root.tag != "{http://www.w3.org/2000/svg}svg":
        return None
    aspect, size = 1.0, root.get("viewBox") or f"{root.get('width')} {root.get('height')}"
    with suppress(ValueError, ZeroDivisionError):
        width, height = map(float, re.findall(r"[\d.]+", size)[-2:])
        aspect = width / height
    return Logo(content, "image/svg+xml", aspect)


def _as_bitmap(content: bytes) -> Logo | None:
    from PIL import Image, ImageStat

    try:
        with Image.open(BytesIO(content), formats=("PNG", "JPEG", "GIF", "WEBP")) as picture:
            if max(picture.size) > MAX_LOGO_SIDE:
                raise SettingsError(logo_too_large())
            grey, opacity = picture.convert("RGBA").convert("LA").split()
    except Image.DecompressionBombError:
        raise SettingsError(logo_too_large()) from None
    except (OSError, ValueError, SyntaxError):  # Pillow's words for a damaged file
        return None
    is_see_through = ImageStat.Stat(opacity).mean[0] < LIGHT_LEVEL
    is_light = is_see_through and ImageStat.Stat(grey, opacity).mean[0] > LIGHT_LEVEL
    kind = "jpeg" if picture.format == "MPO" else str(picture.format).lower()  # a camera's JPEG
    return Logo(content, f"image/{kind}", picture.width / picture.height, is_light)
