"""Chooses a visitor's language, and renders the interface's phrases and the engine's messages in it."""

import tomllib
from functools import cache, partial
from pathlib import Path

from fastapi import Request

from longline.messages import Message
from longline.web.screen_wording import for_screens

LANGUAGES = ("en", "zh")
MAX_MESSAGE_LENGTH = 1000  # a message may quote a site or a user at any length
LANGUAGE_COOKIE = "longline-language"


def choose_language(request: Request) -> str:
    """Return the language that the visitor chose, or else the first known one that the browser asks for."""
    accepted = request.headers.get("accept-language", "").split(",")
    preferences = [request.query_params.get("lang", ""), request.cookies.get(LANGUAGE_COOKIE, ""), *accepted]
    return next(
        (code for preference in preferences if (code := preference.strip()[:2].lower()) in LANGUAGES),
        LANGUAGES[0],
    )


@cache
def phrases(language: str) -> dict[str, str]:
    """Load a language's phrases by key."""
    parts = sorted((Path(__file__).with_name("phrases") / language).glob("*.toml"))
    # As one document, so that a key which two files have is an error.
    return tomllib.loads("\n".join(part.read_text("utf-8") for part in parts))


def explain(language: str, message: Message | Exception) -> str:
    """Render a message or an error in a language, cut to length and starting with a capital."""
    whole = Message.of(message).in_language(language, partial(for_screens, phrases(language)))
    text = whole[:MAX_MESSAGE_LENGTH] + "…" * (len(whole) > MAX_MESSAGE_LENGTH)
    first, space, rest = text.partition(" ")
    return (first.capitalize() if first.isalpha() and first.islower() else first) + space + rest


def format_phrase(language: str, key: str, **values: object) -> str:
    """Return a phrase with its blanks filled. For a `count` of 1 it uses KEY_one, if the language has it."""
    known = phrases(language)
    return known[f"{key}_one" if values.get("count") == 1 and f"{key}_one" in known else key].format(**values)


def name_for(language: str, kind: str, value: str) -> str:
    """Return the phrase KIND_VALUE, or else the value itself, which is the owner's or a site's own word."""
    return phrases(language).get(f"{kind}_{value}", value)
