"""The [site] table of longline.toml: the name, logo and colour that readers see."""

import re
import unicodedata
from pathlib import PureWindowsPath
from typing import Annotated

from pydantic import AfterValidator, Field

from longline.messages import Message
from longline.settings.section import Section

DEFAULT_NAME = "Longline"
DEFAULT_COLOUR = "#0b5c7a"
MAX_NAME_LENGTH = 60


def _on_one_line(name: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", name).split()) or DEFAULT_NAME


def _check_in_home(path: str) -> str:
    """Refuse a file outside the home, which a backup would leave out."""
    parsed = PureWindowsPath(path)  # it knows both kinds of slash
    if parsed.anchor or ".." in parsed.parts or path.startswith("~") or "\0" in path:
        raise ValueError(
            Message("setting-logo-outside", "put the logo in the home, and name it from there, as 'logo.png'")
        )
    return path


def _as_hex(typed: str) -> str:
    """Return as #rrggbb a colour that is written as in CSS, with or without its #."""
    from PIL.ImageColor import getrgb

    text = unicodedata.normalize("NFKC", typed).strip() or DEFAULT_COLOUR
    try:
        return "#" + bytes(getrgb(f"#{text}" if re.fullmatch(r"[\da-fA-F]+", text) else text)[:3]).hex()
    except ValueError:
        raise ValueError(
            Message("setting-not-colour", "{given!r} is not a colour such as '#0b5c7a'", given=typed[:80])
        ) from None


class SiteSettings(Section):
    """The [site] table: the name, logo and colour that readers see."""

    name: Annotated[str, Field(max_length=MAX_NAME_LENGTH), AfterValidator(_on_one_line)] = DEFAULT_NAME
    logo: Annotated[str, AfterValidator(_check_in_home)] | None = None
    colour: Annotated[str, AfterValidator(_as_hex)] = DEFAULT_COLOUR
