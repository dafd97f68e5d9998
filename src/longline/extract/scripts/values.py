"""The values that folding works with, and JavaScript's conversions and operators on them."""

import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from tree_sitter import Node

HOLE = "\ufffc"  # stands in a string for a part that is unknown, so that the markup around it is still read
MAX_NUMBER = 2.0**53  # JavaScript's integers are exact up to here


@dataclass(frozen=True, slots=True)
class Unknown:
    """A value from outside the script, with the end of the dotted name by which it was reached."""

    name: str = ""


@dataclass(slots=True, eq=False)
class Function:
    """A function of the script, with the scopes around it from the innermost out."""

    node: "Node"
    scopes: "list[Object]"


Value: TypeAlias = "str | float | bool | list[Value] | dict[str, Value] | Function | Unknown | None"
Object: TypeAlias = dict[str, Value]

UNKNOWN = Unknown()

_NUMBER = re.compile(r"\s*-?\d{1,15}(?:\.\d{1,15})?\s*")
_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": math.fmod,
}
_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def as_text(value: Value) -> str:
    """Return a value as a string, which is a hole unless the value is a string or a number."""
    if isinstance(value, float):
        return str(int(value) if value.is_integer() else value)
    return value if isinstance(value, str) else HOLE


def as_number(value: Value) -> float | None:
    """Return a value as a number, or None if it is not known to be one."""
    is_numeric = isinstance(value, float | bool) or (isinstance(value, str) and _NUMBER.fullmatch(value))
    return float(value) if is_numeric and isinstance(value, float | bool | str) else None


def is_known(value: Value) -> bool:
    """Return whether a value is neither unknown nor a string with a hole."""
    return HOLE not in value if isinstance(value, str) else not isinstance(value, Unknown)


def truth(value: Value) -> bool | None:
    """Return whether a value counts as true, or None if that is unknown."""
    return isinstance(value, list | dict) or bool(value) if is_known(value) else None


def combine(sign: str, left: Value, right: Value) -> Value:
    """Return the result of a binary operator."""
    if sign == "+" and (isinstance(left, str) or isinstance(right, str)):
        return as_text(left) + as_text(right)
    if not (is_known(left) and is_known(right)):
        return UNKNOWN
    first, second = as_number(left), as_number(right)
    if sign in ("==", "===", "!=", "!=="):
        if len(sign) == 2 and first is not None and second is not None:
            left, right = first, second
        is_equal = left is right if isinstance(left, list | dict) else left == right
        return is_equal == sign.startswith("=")
    if first is None or second is None:
        return UNKNOWN
    if sign in _ORDER:
        return bool(_ORDER[sign](first, second))
    if sign not in _ARITHMETIC or (sign in "/%" and not second):
        return UNKNOWN
    result = _ARITHMETIC[sign](first, second)
    return result if abs(result) <= MAX_NUMBER else UNKNOWN


def field(record: Object, name: re.Pattern[str]) -> Value:
    """Return the first known value of an object whose key matches a pattern."""
    return next((value for key, value in record.items() if name.fullmatch(key) and is_known(value)), None)
