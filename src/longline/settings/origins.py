"""The sites that may embed the search: read as people type them, and compared as browsers name them."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from longline.messages import Message
from longline.settings.values import as_addresses
from longline.urls import origin_of, parse_typed

MAX_ORIGINS = 50  # they are all named in one header, whose size proxies limit

# A URL's host may hold ; and ' too, which would end the list in a Content-Security-Policy.
_ORIGIN = re.compile(r"https?://(?:(?:\*\.(?=[\w-]+\.\w))?[\w-]+(?:\.[\w-]+)*\.?|\[[\da-f:]+\])(?::\d+)?")
_LOOKS_LIKE_HOST = re.compile(r"localhost|[^/]*[.。:][^/]", re.IGNORECASE)  # "null" and "港口门户" do not


def origins_meant_by(typed: str) -> list[str]:
    """Return the origin of a typed address, or both origins of a bare host. Raise ValueError with the cause."""
    text = unicodedata.normalize("NFKC", typed).strip().removeprefix("//")
    if text.partition("://")[2].rstrip("/") == "*" or text == "*":
        raise ValueError(
            Message(
                "setting-origin-any",
                "* would let every site in; name each site, or a domain's subdomains as https://*.port.example",
            )
        )
    if _LOOKS_LIKE_HOST.match(text) or "://" in text:
        addresses = [text] if "://" in text else [f"https://{text}", f"http://{text}"]
        with suppress(ValueError):
            origins = [origin_of(parse_typed(each)) for each in addresses]
            if all(map(_ORIGIN.fullmatch, origins)):
                return origins
    raise ValueError(
        Message(
            "setting-not-origin",
            "{given!r} is not a site's address such as https://www.port.example",
            given=typed.rpartition("@")[2][:80],  # without any password
        )
    )


def is_listed(origin: str, listed: Iterable[str]) -> bool:
    """Return whether the origin that a browser names is one of those listed, or a subdomain that one covers."""
    return any(re.fullmatch(re.escape(each).replace(r"\*", r"[a-z\d_.-]+"), origin) for each in listed)


def _normalised(entries: list[str]) -> list[str]:
    return list(dict.fromkeys(origin for entry in entries for origin in origins_meant_by(entry)))


Origins = Annotated[
    list[str], BeforeValidator(as_addresses), AfterValidator(_normalised), Field(max_length=MAX_ORIGINS)
]
