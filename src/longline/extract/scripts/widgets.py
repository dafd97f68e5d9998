"""The pages of a pager that an outside script draws, as far as the arguments of its call give them."""

import re
from collections.abc import Iterator

from longline.extract.scripts.addresses import is_address
from longline.extract.scripts.effects import REQUEST, Call
from longline.extract.scripts.program import Program
from longline.extract.scripts.series import Series, page_count, series_around
from longline.extract.scripts.values import UNKNOWN, Function, Object, Value, as_number, as_text
from longline.model import Link

MAX_PAGERS = 10  # of one page

_PLACEHOLDER = re.compile(r"\{\{?\s*\w+\s*\}\}?|\[page\]|__\w+?__|%d\b", re.IGNORECASE)
_DATA_SOURCE = re.compile(r"ajax|remote|source|method|type", re.IGNORECASE)
# The ways in which plugins tell their callback of page 2.
_SECOND_PAGE: list[list[Value]] = [[2.0], [UNKNOWN, 2.0], [{"curr": 2.0, "current": 2.0, "page": 2.0}, False]]


def widget_links(program: Program) -> Iterator[Link]:
    """Yield a link to each further page of the pagers that a page's scripts set up."""
    for call in [each for each in program.on_load.calls if "pag" in each.name.lower()][:MAX_PAGERS]:
        if call.name == "createPageHTML":
            yield from _trs_links(call)
        elif call.outside and not REQUEST.search(call.name):
            options = next((each for each in call.arguments if isinstance(each, dict)), {})
            count = page_count({"total": call.arguments[0], **options}) if options else None
            if count and (series := _formatted(options) or _called_back(options, program)):
                yield from series.links(count)


def _trs_links(call: Call) -> Iterator[Link]:
    """Yield the pages of TRS's pager, which most Chinese government sites use.

    One dialect counts from 0. The other names its element first, and counts from 1.
    """
    first = int(bool(call.arguments) and as_number(call.arguments[0]) is None)
    match call.arguments[first:]:
        case [count, _, str(name), str(suffix), *_] if is_address(f"./{name}.{suffix}"):
            yield from Series(f"{name}_", f".{suffix.lstrip('.')}", first).links(int(as_number(count) or 0))


def _formatted(options: Object) -> Series | None:
    if any(map(_DATA_SOURCE.search, options)):
        return None
    for text in map(as_text, options.values()):
        parts = _PLACEHOLDER.split(text)
        if len(parts) == 2 and is_address("2".join(parts)):
            return Series(parts[0], parts[1])
    return None


def _called_back(options: Object, program: Program) -> Series | None:
    callbacks = [each for each in options.values() if isinstance(each, Function)]
    calls = ((callback, arguments) for callback in callbacks for arguments in _SECOND_PAGE)
    for url in (url for call in calls for url in program.addresses_from(*call, options) if is_address(url)):
        # A 1 shows addresses that count from 0, and a 3 a plugin that does.
        if found := series_around(url, {2}) or series_around(url, {1, 3}):
            return found[0]._replace(first=0 if found[1] == 1 else 1)
    return None
