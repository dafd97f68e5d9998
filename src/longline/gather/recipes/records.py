"""Reading a response as records of named fields, be it JSON, XML or the rows of some HTML."""

import html
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, tzinfo
from typing import Any
from xml.etree.ElementTree import Element

from selectolax.lexbor import LexborHTMLParser, LexborNode

from longline.errors import UnreadableError
from longline.extract import xml
from longline.extract.scripts import markup_in_cdata
from longline.model import Response
from longline.text.dates import find_date

Fields = dict[str, str]

MAX_DEPTH = 12  # of nesting that is looked into
MAX_ROW_ELEMENTS = 60
MAX_WRAPPER_LENGTH = 200  # characters around the JSON in a callback or an assignment

_WRAPPED_JSON = re.compile(rf"[^\[{{<]{{0,{MAX_WRAPPER_LENGTH}}}?([\[{{].*[\]}}])[\s);]*", re.DOTALL)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_ARGUMENT = re.compile(r"""(?<=[(,])\s*(?:'([^']*)'|"([^"]*)"|(-?\d+))\s*(?=[,)])""")
_EPOCH = re.compile(r"(?:/Date\()?(\d{9,10})(?:\d{3})?(?:[+-]\d{4})?(?:\)/)?")


def data_in(response: Response) -> Any:
    """Return what a JSON, JSONP or XML response holds, or None if it is none of those."""
    text = response.text.strip()
    with suppress(ValueError, RecursionError):
        if found := _WRAPPED_JSON.fullmatch(text):
            return json.loads(found[1], strict=False)
    with suppress(UnreadableError):
        if (
            text.startswith("<?xml") or "/xml" in (response.header("content-type") or "")
        ) and "<html" not in text[:500]:
            return _as_data(xml.parse(response.body), MAX_DEPTH)
    return None


def _as_data(element: Element, depth: int) -> Any:
    if not depth or not (len(element) or element.attrib):
        return "".join(element.itertext()).strip()
    data: dict[str, Any] = dict(element.attrib) | (
        {"text": text} if (text := (element.text or "").strip()) else {}
    )
    counts = Counter(map(xml.name_of, element))
    for child in element:
        name, value = xml.name_of(child), _as_data(child, depth - 1)
        data[name] = [*data.get(name, []), value] if counts[name] > 1 else value
    return data


def _opened(value: Any) -> Any:
    """Parse a string that holds JSON, as ASP.NET's services send it."""
    if isinstance(value, str) and value.startswith(('{"', "[{", "[[")):
        with suppress(ValueError, RecursionError):
            return json.loads(value, strict=False)
    return value


def values_at(data: Any, path: str) -> list[Any]:
    """Return the values at a dotted path. A number picks from an array, -1 is its last, and * is all of it."""
    values = [data]
    for step in filter(None, path.split(".")):
        values = [_opened(child) for value in values for child in _children(value, step)]
    return [value for value in values if value is not None]


def _children(value: Any, step: str) -> list[Any]:
    if isinstance(value, dict):
        return [value.get(step)]
    if isinstance(value, list) and re.fullmatch(r"-?\d{1,9}", step):
        return [value[int(step)]] if -len(value) <= int(step) < len(value) else []
    return value if isinstance(value, list) and step == "*" else []


def text_at(data: Any, path: str | None) -> str:
    """Return the first plain value at a path as text, or else ""."""
    return next(
        (
            _as_text(each)
            for each in (values_at(data, path) if path else ())
            if not isinstance(each, dict | list)
        ),
        "",
    )


def _as_text(value: Any) -> str:
    text = json.dumps(value) if isinstance(value, bool) else str(value)
    return text.encode(errors="ignore").decode()  # JSON can spell half a surrogate pair


def nodes_in(data: Any, path: str = "", depth: int = MAX_DEPTH) -> Iterator[tuple[str, Any]]:
    """Yield every value in some data with its path, each container before what it holds."""
    yield path, (data := _opened(data))
    children = data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ()
    for key, child in children if depth else ():
        yield from nodes_in(child, f"{path}.{key}" if path else str(key), depth - 1)


def fields_of(record: Any) -> Fields:
    """Return a record's plain values as text, by their paths."""
    return {
        path or "value": _as_text(value)
        for path, value in nodes_in(record)
        if value is not None and not isinstance(value, dict | list)
    }


def markup_of(text: str) -> str:
    """Return a piece of HTML in a form that a parser keeps whole: out of its CDATA, and bare rows in a table."""
    text = markup_in_cdata(text) if "<![CDATA[" in text and "<html" not in text[:2000].lower() else text
    return (
        f"<table>{text}</table>" if re.match(r"\s*(?:<div>)?\s*<t(?:r|body)\b", text, re.IGNORECASE) else text
    )


def rows_in(markup: str, selector: str) -> list[Fields]:
    """Return the fields of each element that a CSS selector finds."""
    return [fields_of_row(row) for row in LexborHTMLParser(markup).css(selector)]


def fields_of_row(row: LexborNode) -> Fields:
    """Name what a row holds: `a` and `td:2` are elements' texts, `a@href` an attribute, `@onclick#1` an argument."""
    fields: Fields = {}
    counts: Counter[str | None] = Counter()
    for at, node in zip(range(MAX_ROW_ELEMENTS), row.traverse(), strict=False):
        counts[node.tag] += at > 0
        name = "" if at == 0 else f"{node.tag}" if counts[node.tag] == 1 else f"{node.tag}:{counts[node.tag]}"
        fields[name or "text"] = " ".join(node.text().split())
        for attribute, value in node.attributes.items():
            if value and attribute not in ("class", "style", "target"):
                fields[f"{name}@{attribute}"] = value
                for number, argument in enumerate(_ARGUMENT.findall(value), 1):
                    fields[f"{name}@{attribute}#{number}"] = "".join(argument)
    return fields


def plain_text(value: str) -> str:
    """Return a field's value without the markup that it may hold, on one line."""
    return " ".join(html.unescape(_TAG.sub("", value)).split())


def squeezed(text: str) -> str:
    return "".join(text.split())


def has_markup(value: str) -> bool:
    return _TAG.search(value) is not None


def day_in(value: str, zone: tzinfo | None) -> date | None:
    """Return the date in a field, which may be written out or be a count of seconds or milliseconds."""
    if found := find_date(value):
        return found[0]
    return datetime.fromtimestamp(int(epoch[1]), zone).date() if (epoch := _EPOCH.fullmatch(value)) else None
