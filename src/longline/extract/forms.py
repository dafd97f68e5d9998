"""A page's forms, and the requests that a browser would send for them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from urllib.parse import urlencode
from uuid import uuid4

from selectolax.lexbor import LexborHTMLParser, LexborNode

from longline.decoding import decode_with_name
from longline.extract.controls import (
    FormField,
    asks_for_personal_data,
    is_pager,
    is_query_button,
    is_questionnaire,
    label_of,
)
from longline.extract.layout import HIDING_STYLE
from longline.extract.links import base_of
from longline.extract.lists import next_label
from longline.model import Request, Response
from longline.urls import origin_of, resolve, without_fragment

_CONTROLS = "input, select, textarea, button"
_BUTTONS = ("submit", "image", "button", "reset")
_POSTBACK = re.compile(r"""__doPostBack\(\s*\\?['"]([^'"\\]+)\\?['"]\s*,\s*\\?['"]([^'"\\]*)""")
_POSTBACK_CONTROLS = '[href*="__doPostBack"], [onclick*="__doPostBack"]'


def type_of(control: LexborNode) -> str:
    """Return a control's type in lower case, with HTML's default if it names none."""
    default = {"input": "text", "button": "submit"}.get(control.tag or "", control.tag or "")
    return (control.attributes.get("type") or default).strip().lower()


def name_of(control: LexborNode) -> str:
    return control.attributes.get("name") or ""


def is_shown(node: LexborNode | None) -> bool:
    """Return whether no attribute or inline style hides the node, or an ancestor within its form."""
    while node and node.tag != "form":
        attributes = node.attributes
        if (
            "hidden" in attributes
            or attributes.get("type") == "hidden"
            or HIDING_STYLE.search(attributes.get("style") or "")
        ):
            return False
        node = node.parent if node.parent and node.parent.is_element_node else None
    return True


def visible_fields(controls: list[LexborNode]) -> list[FormField]:
    """Return those of a form's controls that a person fills in."""
    return [
        FormField(
            " ".join(each.attributes.get(key) or "" for key in ("name", "id", "placeholder")), type_of(each)
        )
        for each in controls
        if type_of(each) not in _BUTTONS and is_shown(each)
    ]


@dataclass(slots=True)
class Form:
    """An HTML form, with the URLs and the encoding that are needed to submit it."""

    node: LexborNode
    page: str
    base: str
    encoding: str
    controls: list[LexborNode] = field(default_factory=list)

    @property
    def submit_buttons(self) -> list[LexborNode]:
        return [
            each
            for each in self.controls
            if type_of(each) in ("submit", "image") and "disabled" not in each.attributes
        ]

    def request(self, given: Mapping[str, str], pressed: LexborNode | None) -> Request | None:
        """Return the request that submits the form with `given` filled in, or None if a script sends it."""
        attributes = self.node.attributes
        pairs = [pair for pair in self._defaults(pressed) if pair[0] not in given] + list(given.items())
        encoded = [tuple(text.encode(self.encoding, "xmlcharrefreplace") for text in pair) for pair in pairs]
        written = attributes.get("action")
        if (action := resolve(self.base, written, self.encoding) if written else self.page) is None:
            return None
        query, headers = urlencode([(name, value) for name, value in encoded]), {"Referer": self.page}
        if (attributes.get("method") or "").strip().lower() != "post":
            return Request(f"{action.partition('?')[0]}?{query}", headers=headers)
        kind, body = "application/x-www-form-urlencoded", query.encode()
        if "multipart" in (attributes.get("enctype") or "").lower():
            boundary = uuid4().hex.encode()
            part = b'--%b\r\nContent-Disposition: form-data; name="%b"\r\n\r\n%b\r\n'
            body = (
                b"".join(part % (boundary, name, value) for name, value in encoded) + b"--%b--\r\n" % boundary
            )
            kind = f"multipart/form-data; boundary={boundary.decode()}"
        return Request(action, "POST", headers | {"Origin": origin_of(self.page), "Content-Type": kind}, body)

    def _defaults(self, pressed: LexborNode | None) -> Iterator[tuple[str, str]]:
        """Yield the names and values that a browser would send for the untouched form."""
        for control in self.controls:
            kind, name, attributes = type_of(control), name_of(control), control.attributes
            if not name or "disabled" in attributes or kind in ("button", "reset", "file"):
                continue
            if kind in ("checkbox", "radio"):
                yield from [(name, attributes.get("value") or "on")] * ("checked" in attributes)
            elif kind == "select":
                option = control.css_first("option[selected]") or control.css_first("option")
                yield from [(name, option.attributes.get("value", option.text()) or "")] if option else []
            elif kind == "image":
                yield from [(f"{name}.x", "1"), (f"{name}.y", "1")] * (control is pressed)
            elif kind != "submit" or control is pressed:
                yield name, control.text() if kind == "textarea" else attributes.get("value") or ""


def forms_in(page: Response) -> list[Form]:
    """Return a page's forms, each with its controls."""
    encoding, source = decode_with_name(page.body, page.header("content-type"), page.url)
    return forms_of(LexborHTMLParser(source), page.url, encoding)


def forms_of(tree: LexborHTMLParser, url: str, encoding: str) -> list[Form]:
    """Return the forms of a page that is already parsed."""
    base, forms, is_open = base_of(tree, url, encoding), [], False
    for node in tree.css(f"form, {_CONTROLS}"):
        if node.tag == "form":
            asks_utf8 = "utf-8" in (node.attributes.get("accept-charset") or "").lower()
            charset = "utf-8" if asks_utf8 or encoding.startswith("utf") else encoding
            forms.append(Form(node, without_fragment(url), base, charset, node.css(_CONTROLS)))
            is_open = not forms[-1].controls  # a form between a table and its rows is parsed as empty
        elif is_open:
            forms[-1].controls.append(node)
    return forms


def query_request(forms: list[Form]) -> Request | None:
    """Return the request that a page's query form sends with its default values, if it has such a form."""
    for form in forms:
        for button in form.submit_buttons:
            if is_query_button(label_of(button), visible_fields(form.controls)):
                return form.request({}, button)
    return None


def next_page_request(forms: list[Form], number: int | None = None) -> Request | None:
    """Return the request by which a pager that posts its form, as ASP.NET's do, goes on from page `number`."""
    for form in forms:
        controls = [*form.node.css(_POSTBACK_CONTROLS), *form.submit_buttons]
        enabled = {label_of(each): each for each in controls if "disabled" not in each.attributes}
        by_argument = (each for each in controls if number and _asks_for(each, number + 1))
        label = next_label(list(filter(is_pager, enabled)), number)
        if (control := enabled[label] if label else next(by_argument, None)) is None:
            continue
        if is_questionnaire(fields := visible_fields(form.controls)):
            continue
        if call := _postback_of(control):
            return form.request({"__EVENTTARGET": call[1], "__EVENTARGUMENT": call[2]}, None)
        if name_of(control) and "onclick" not in control.attributes and not asks_for_personal_data(fields):
            return form.request({}, control)
    return None


def _postback_of(control: LexborNode) -> re.Match[str] | None:
    return _POSTBACK.search(f"{control.attributes.get('href')} {control.attributes.get('onclick')}")


def _asks_for(control: LexborNode, number: int) -> bool:
    """Return whether a control names a page in its argument, as the "…" after a grid's tenth page does."""
    return (call := _postback_of(control)) is not None and call[2] == f"Page${number}"
