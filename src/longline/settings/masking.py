"""Decides which settings are secret, shows those as a mask, and keeps typed ones out of the topic's file."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote, unquote_plus

from longline.logs import MASK
from longline.messages import Message
from longline.settings.logins import SECRET_NAME, USER_NAME_FIELD
from longline.settings.secrets import REFERENCE

KeyPath = tuple[str, ...]

_PASSWORD_IN_ADDRESS = re.compile(
    r"(?P<before>(?:://|^(?![\w+]+://))[^/:]*:)(?P<password>.+)(?=@)"
    # An ODBC connection string stands escaped in a parameter.
    r"|(?P<key>(?i:password|passwd|pwd|token|secret)(?:=|(?P<escaped>%3[Dd])))"
    r"(?P<value>(?(escaped)(?:%7[Bb].*?%7[Dd]|(?!%3[Bb])[^&])+|(?:\{.*?\}|[^&;])+))"
)
_PASSWORD_IN_TEXT = re.compile(r"(://[^/:\s]*:)[^/\s]+(?=@)")
_ONLY_A_REFERENCE = re.compile(rf"(?:[A-Z][a-z]+ )?{REFERENCE.pattern}")  # perhaps after "Bearer"

# A plugin names its own options, so these err on the safe side.
_SECRET_OPTION = re.compile(
    rf"{SECRET_NAME.pattern}|cred|(?<![a-z])(?:sign|sig|sk|otp|totp|jwt|psk)(?![a-z])|signature|salt|private"
    "|session|bearer|licen[cs]e|webhook|header|密钥|秘钥|凭[证据]|令牌",
    re.IGNORECASE,
)
_SECRET_IN_VALUE = re.compile(
    r"://[^/:\s]*:.+@|://[^/@\s]{16,}@"  # in an address: a password, or a token as the user
    r"|^[\w.-]+[:/](?!/)\S+@"  # user:password@host, and Oracle's user/password@host
    r"|(?:pass\w*|pwd|secret|token|key|sig|signature|credential)[\"']?\s*(?:[=:]|%3D)"
    r"|^(?:bearer|basic) \S+$|PRIVATE KEY",
    re.IGNORECASE,
)


def is_address(path: KeyPath) -> bool:
    """Tell whether the setting at `path` says where messages are sent. Whoever knows that can send there too."""
    match path:
        case ("alerts", "webhook") | ("subscriptions" | "channels", _, "to"):
            return True
    return False


def is_secret(path: KeyPath) -> bool:
    """Tell whether the whole value of the setting at `path` is a secret."""
    match path:
        case ("logins", _, "fields", name):
            return bool(SECRET_NAME.search(name) or not USER_NAME_FIELD.match(name))
        case ("logins", _, "headers", _) | ("logins", _, "basic", "password"):
            return True
        case ("plugins", _, *names):
            return any(map(_SECRET_OPTION.search, names))
    return is_address(path)


def _holds_password(path: KeyPath) -> bool:
    return path == ("crawl", "proxy") or (path[0], path[-1]) == ("databases", "url")


def masked(value: Any, path: KeyPath = ()) -> Any:
    """Return a setting's value with a mask for each secret in it, at any depth."""
    if isinstance(value, dict):
        return {key: masked(each, (*path, key)) for key, each in value.items()}
    if value in ("", None) or isinstance(value, bool):
        return value
    if is_secret(path):
        return MASK
    if isinstance(value, list):
        entries = [masked(each, (*path, str(at))) for at, each in enumerate(value)]
        # A plugin's list is saved whole, so a mask inside it could not be told whose secret it is.
        return MASK if path[0] == "plugins" and entries != value else entries
    if isinstance(value, str) and path[0] == "plugins":
        return MASK if _SECRET_IN_VALUE.search(value) else value
    if isinstance(value, str) and _holds_password(path):
        return _PASSWORD_IN_ADDRESS.sub(lambda found: (found["before"] or found["key"]) + MASK, value)
    return value


def masked_as_typed(typed: str, path: KeyPath) -> str:
    """Mask what was typed for a setting. Unlike a saved value, it may have a password in any address."""
    if _ONLY_A_REFERENCE.fullmatch(typed):
        return typed
    return _PASSWORD_IN_TEXT.sub(rf"\1{MASK}", masked(typed, path))


def may_hold_secret(options: str) -> bool:
    """Judge a plugin's options by their text alone, for when it cannot be parsed."""
    return any(
        _SECRET_OPTION.search(line) or _SECRET_IN_VALUE.search(line.partition("=")[2].strip(" \"'"))
        for line in options.splitlines()
    )


def holds_secret(value: Any, path: KeyPath = ()) -> bool:
    """Tell whether a secret is written out anywhere in a value, as a plugin's option has to be."""
    if isinstance(value, dict):
        return any(holds_secret(each, (*path, key)) for key, each in value.items())
    if isinstance(value, list) and not is_secret(path):
        return any(holds_secret(each, (*path, str(at))) for at, each in enumerate(value))
    return masked(value, path) != value and not REFERENCE.search(str(value))


def unmasked(entry: Any, olds: list[dict[str, Any]], path: KeyPath) -> Any:
    """Return a list's entry with its masks replaced by the secrets of the old entry that it matches.

    The entry may have moved, so it is matched by its content, its url or its name. Raise ValueError if no
    single one matches.
    """
    if MASK not in str(entry) or not isinstance(entry, dict):
        return entry
    shown = [masked(old, path) for old in olds]
    for keys in (entry, ["url"], ["name"]):
        same = [
            old
            for old, its in zip(olds, shown, strict=True)
            if all(key in its and its[key] == entry.get(key) for key in keys)
        ]
        if len(same) == 1:
            return _restored(entry, same[0], path)
    raise ValueError(_unclear_secret(path))


def _unclear_secret(path: KeyPath) -> Message:
    return Message(
        "setting-secret-unclear", "it is unclear whose secret {key} has; type it again", key=".".join(path)
    )


def _restored(new: Any, old: Any, path: KeyPath) -> Any:
    if isinstance(new, dict):
        return {key: _restored(each, (old or {}).get(key), (*path, key)) for key, each in new.items()}
    return to_store(new, old, path, str) if isinstance(new, str) and MASK in new else new


def to_store(typed: Any, old: Any, path: KeyPath, save_secret: Callable[[str], str]) -> Any:
    """Return what goes into the file for a typed value. A mask stands for the `old` secret.

    `save_secret` keeps a new secret elsewhere, and returns a reference to it.
    """
    if not isinstance(typed, str) or typed == old:
        return typed
    if path[0] == "plugins":  # a plugin gets its options as written, so a ${NAME} would not be filled in
        if typed == MASK and old is None:
            raise ValueError(_unclear_secret(path))
        return old if typed == MASK else typed
    if is_secret(path):
        if typed == MASK:
            return old
        return typed if not typed or _ONLY_A_REFERENCE.fullmatch(typed) else save_secret(typed)
    if not _holds_password(path):
        return typed
    earlier = {
        found["key"]: found["password"] or found["value"]
        for found in _PASSWORD_IN_ADDRESS.finditer(old or "")
    }

    def hide(found: re.Match[str]) -> str:
        password = found["password"] or found["value"]
        if password == MASK:
            password = earlier.get(found["key"], "")
        elif not REFERENCE.fullmatch(password):
            unescape = unquote if found["password"] else unquote_plus if found["escaped"] else str
            password = save_secret(unescape(password))
        return (found["before"] or found["key"]) + password

    return _PASSWORD_IN_ADDRESS.sub(hide, typed)
