"""Keeps what was typed into a settings form when someone else has saved meanwhile.

A form carries a digest of what each of its controls showed. So a refused form can come back with the owner's
changes on top of the other's, and saving it again undoes neither.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from hashlib import sha256

from starlette.datastructures import FormData

from longline.messages import Message
from longline.web.access import text_in
from longline.web.console.fields import Field

CHANGED_ELSEWHERE = Message(
    "form-changed-elsewhere",
    "nothing was saved yet: the settings were changed elsewhere meanwhile; below are those changes with "
    "yours, to look over and save again",
)

Digests = Mapping[str, str]  # by the control's name


def _digest(text: str) -> str:
    return sha256(text.replace("\r\n", "\n").strip().encode(errors="replace")).hexdigest()[:12]


def _controls(field: Field) -> Iterator[Field]:
    return (each for each in field.walk() if each.kind not in ("group", "rows"))


def digests_of(fields: Field) -> dict[str, str]:
    """Return a digest of what each control shows. Secrets are masks by then."""
    return {each.name: _digest(each.text) for each in _controls(fields)}


def shown_in(form: FormData) -> Digests:
    """Return the digests that a posted form was sent out with."""
    with suppress(ValueError):
        if isinstance(digests := json.loads(text_in(form, "shown")), dict):
            return digests
    return {}


def rebased(fields: Field, form: FormData, shown: Digests) -> FormData:
    """Return what the owner would have posted, had they made their changes on the form as it is now.

    A field that both have changed notes what the other saved.
    """
    names = {each.name: each.name for each in _controls(fields)}  # now, and in the posted form
    for rows in (each for each in fields.walk() if each.kind == "rows"):
        names |= _row_names(rows, form, shown)
    values = {}
    for each in _controls(fields):
        values[each.name], name = each.text, names[each.name]
        if name and _digest(typed := text_in(form, name)) != shown.get(name):
            values[each.name] = typed
            if _digest(each.text) not in (_digest(typed), shown.get(name)) and (
                each.text or each.name == name
            ):
                each.saved_elsewhere = each.text
    return FormData(values)


def _row_names(rows: Field, form: FormData, shown: Digests) -> dict[str, str]:
    """Return the name that each control in a table had in the posted form, or "" if its row was not there.

    Rows are known by their keys, since they may have moved. The owner's new rows go into the blank ones.
    """
    posted = [
        name.removesuffix("key")
        for name in form
        if name.startswith(f"{rows.name}.") and name.endswith(".key")
    ]
    by_key = {shown.get(f"{prefix}key"): prefix for prefix in posted}
    earlier = {row.name: by_key.get(_digest(row.text)) for row in rows.children if row.text}
    changed = (
        prefix
        for prefix in posted
        if prefix not in earlier.values()
        and any(_digest(text_in(form, name)) != shown.get(name) for name in form if name.startswith(prefix))
    )
    names = {}
    for row in rows.children:
        prefix = earlier[row.name] if row.text else next(changed, None)
        for each in _controls(row):
            names[each.name] = prefix + each.name.removeprefix(row.name.removesuffix("key")) if prefix else ""
    return names
