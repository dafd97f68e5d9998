"""The links of elements that are no plain anchors: handlers, drop-downs and addresses in attributes."""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from longline.extract.controls import is_pager
from longline.extract.names import names_a_file
from longline.extract.scripts.addresses import is_address, is_static_page, is_whole
from longline.extract.scripts.effects import REQUEST, Call
from longline.extract.scripts.forwarding import navigation_targets
from longline.extract.scripts.program import Program
from longline.extract.scripts.rows import label_and_day
from longline.extract.scripts.values import Object
from longline.model import Link

MAX_CONTROLS = 5000  # of one page, and options of one drop-down
MAX_HANDLER = 5000  # characters

_ADDRESS_ATTRIBUTES = ("data-href", "data-url")
_CONTROLS = '[onclick], [data-href], [data-url], select[onchange], a[href^="javascript:" i]'
_DOES_NOTHING = ("", "void(0)", "void 0", "return false")
_CALLED = re.compile(r"(?<![\w$.])([\w$]++[\w$.]*+)\s*\(")
_NAVIGATES = re.compile(r"location|open\s*\(")
_PASSES_ADDRESS = re.compile(
    r"""['"][^'"\s]*(?:/|\?\w+=|\.[a-z]{2,5}['"?])|this\)?\.(?:value|options|data|attr|getA)"""
)
_SAYS_IT_OPENS = re.compile(
    r"open|(?:^|\.)(?:go|to)|jump|link|redirect|navigat|view|detail|page", re.IGNORECASE
)
_ONLY_MENTIONS = re.compile(
    r"track|push|event|share|home|favou?rite|bookmark|copy|\b(?:ga|gtag|fbq|log)\b|attr|\$|jquery|selector",
    re.IGNORECASE,
)
_ASKS = re.compile(r"confirm|delete|remove|log_?out|sign_?out|(?:^|\.)del(?![a-z]{2})", re.IGNORECASE)
_WIDGET = re.compile(
    r"share|social|fb-|twitter|like|comment|ajax|remote|video|player|modal|hx-|method", re.IGNORECASE
)


def control_links(tree: LexborHTMLParser, program: Program) -> Iterator[Link]:
    """Yield the unresolved links of a page's or a fragment's controls."""
    for node in {each.mem_id: each for each in tree.css(_CONTROLS)[:MAX_CONTROLS]}.values():
        attributes = node.attributes
        href = attributes.get("href") or ""
        in_href = unquote(href.partition(":")[2]) if href.lower().startswith("javascript:") else ""
        if node.tag == "select":
            yield from _option_links(node, program)
            continue
        for handler in (attributes.get("onclick"), in_href):
            if handler and _may_lead_somewhere(handler, program):
                yield from _handler_links(node, handler, _element(node), program)
        if (in_href or href in ("", "#")) and not attributes.keys().isdisjoint(_ADDRESS_ATTRIBUTES):
            yield from _attribute_links(node)


def _may_lead_somewhere(handler: str, program: Program) -> bool:
    if len(handler) > MAX_HANDLER or handler.strip("; ") in _DOES_NOTHING:
        return False
    called = _CALLED.findall(handler)
    if _NAVIGATES.search(handler) or any(program.may_navigate(name.partition(".")[0]) for name in called):
        return True
    return bool(_PASSES_ADDRESS.search(handler)) and not all(map(_ONLY_MENTIONS.search, called))


def _element(node: LexborNode) -> Object:
    """Return an element as its handler sees it."""
    attributes: Object = {name: value or "" for name, value in node.attributes.items()}
    dataset: Object = {name[5:]: value for name, value in attributes.items() if name.startswith("data-")}
    return {**attributes, "dataset": dataset}


def _handler_links(node: LexborNode, handler: str, element: Object, program: Program) -> Iterator[Link]:
    effects = program.on_event(handler, element)
    # The literal targets are what is left when a handler does not parse, or the budget is spent.
    opened = [url for url in effects.opened or navigation_targets(handler) if is_whole(url)]
    passed = [
        (call, each)
        for call in effects.calls
        for each in call.arguments
        if _may_open(call) and isinstance(each, str)
    ]
    shown = [url for url in effects.sources if is_whole(url) and names_a_file(url)]
    if not (opened or passed or shown):
        return
    label, day = label_and_day(node)
    if not opened:
        opened = shown + [url for call, url in passed if _is_meant_to_open(url, call.name, label)]
    acts = "confirm" in handler or any(_ASKS.search(call.name) for call in effects.calls)
    yield from (Link(url, label, day=day, acts=acts) for url in opened)


def _may_open(call: Call) -> bool:
    is_method = "()" in call.name or call.name.startswith(".") or not call.name
    return call.outside and not (is_method or REQUEST.search(call.name) or _ONLY_MENTIONS.search(call.name))


def _is_meant_to_open(argument: str, function: str, label: str) -> bool:
    if names_a_file(argument):
        return "/" in argument and is_whole(argument)
    return is_static_page(argument) or (
        is_address(argument) and bool(is_pager(label) or _SAYS_IT_OPENS.search(function))
    )


def _option_links(select: LexborNode, program: Program) -> Iterator[Link]:
    handler = select.attributes.get("onchange") or ""
    if not _may_lead_somewhere(handler, program):
        return
    for at, option in enumerate(islice(select.css("option"), MAX_CONTROLS)):
        chosen: Object = {"value": option.text().strip(), **_element(option)}
        element: Object = {
            **chosen,
            "selectedIndex": float(at),
            "options": {str(at): chosen},
            str(at): chosen,
        }
        for link in _handler_links(option, handler, element, program):
            if is_address(link.url) or names_a_file(
                link.url
            ):  # a prompt such as "choose one" has a value too
                yield link._replace(in_menu=True)


def _attribute_links(node: LexborNode) -> Iterator[Link]:
    attributes = node.attributes
    url = next(filter(None, map(attributes.get, _ADDRESS_ATTRIBUTES)), "").strip()
    markup = " ".join([*attributes, attributes.get("class") or ""])
    if not is_address(url) or _WIDGET.search(markup) or node.tag in ("form", "input", "table", "script"):
        return
    if node.tag != "a" and node.css_first('a[href]:not([href^="javascript:"], [href="#"])'):
        return  # it is a container, or a row that has a link of its own
    label, day = label_and_day(node)
    # Widgets keep their endpoints in the same attributes, so the element must look like a row or a pager.
    if label and (
        day or is_pager(label) or is_static_page(url) or names_a_file(url) or node.tag in ("tr", "li")
    ):
        yield Link(url, label, day=day, acts=bool(_ASKS.search(f"{markup} {attributes.get('onclick')}")))
