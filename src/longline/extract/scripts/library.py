"""The few pure functions and methods of JavaScript with which scripts put addresses together."""

import math
from collections.abc import Callable
from urllib.parse import quote, unquote

from longline.extract.scripts.values import UNKNOWN, Object, Value, as_number, as_text, is_known

MAX_STRING = 200_000  # characters: enough for the markup of a long list

_OF_NUMBERS: dict[str, Callable[..., float]] = {
    "parseInt": lambda number, *_: math.trunc(number),
    "parseFloat": lambda number, *_: number,
    "Number": lambda number, *_: number,
    "Math.ceil": lambda number, *_: math.ceil(number),
    "Math.floor": lambda number, *_: math.floor(number),
    "Math.round": lambda number, *_: math.floor(number + 0.5),
    "Math.min": lambda *numbers: min(numbers),
    "Math.max": lambda *numbers: max(numbers),
}
_OF_TEXT: dict[str, Callable[[str], str]] = {
    "String": str,
    "encodeURI": lambda text: quote(text, ";,/?:@&=+$#", errors="replace"),
    "encodeURIComponent": lambda text: quote(text, "", errors="replace"),
    "decodeURI": unquote,
    "decodeURIComponent": unquote,
    "unescape": unquote,
}


def call_function(name: str, arguments: list[Value]) -> Value:
    """Return the result of a global function, or None if the function is not one of those known."""
    if not arguments:
        return None
    if name in _OF_NUMBERS:
        numbers = [as_number(each) for each in arguments]
        return UNKNOWN if None in numbers else float(_OF_NUMBERS[name](*numbers))
    if name in _OF_TEXT:
        text = as_text(arguments[0])
        return _OF_TEXT[name](text) if is_known(text) else UNKNOWN
    return arguments[0] if name in ("$", "jQuery") and isinstance(arguments[0], dict | list) else None


def call_method(owner: Value, name: str, arguments: list[Value]) -> Value:
    """Return the result of a method of a string, a number, an array or an element."""
    if isinstance(owner, list):
        return _of_array(owner, name, arguments)
    if isinstance(owner, dict):
        return _of_element(owner, name, as_text(arguments[0]) if arguments else "")
    text = as_text(owner)
    return _of_string(text, name, arguments) if is_known(text) else UNKNOWN


def _of_element(attributes: Object, name: str, key: str) -> Value:
    keys = {"getAttribute": key, "attr": key, "data": f"data-{key}", "val": "value"}
    return attributes.get(keys[name].lower(), UNKNOWN) if name in keys else UNKNOWN


def _of_array(items: list[Value], name: str, arguments: list[Value]) -> Value:
    if name == "push":
        items.extend(arguments)
    elif name == "join":
        glue, parts = as_text(arguments[0]) if arguments else ",", [as_text(each) for each in items]
        if sum(len(part) + len(glue) for part in parts) <= MAX_STRING:
            return glue.join(parts)
    return UNKNOWN


def _of_string(text: str, name: str, arguments: list[Value]) -> Value:
    match name, arguments:
        case "toString" | "trim", []:
            return text.strip()
        case "toLowerCase", []:
            return text.lower()
        case "indexOf" | "lastIndexOf", [str(part)]:
            return float(text.find(part) if name == "indexOf" else text.rfind(part))
        case "split", [str(mark)] if mark:
            return [*text.split(mark)]
        case "replace", [str(old), str() | float() as new]:
            return text.replace(old, as_text(new), 1)
        case "substring" | "substr" | "slice", [float(start)]:
            return text[int(start) :]
        case "substring" | "slice", [float(start), float(end)]:
            return text[int(start) : int(end)]
        case "substr", [float(start), float(length)]:
            return text[int(start) :][: int(length)]
    return UNKNOWN
