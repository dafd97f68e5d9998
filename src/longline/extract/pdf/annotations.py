"""What lies over a page's own text: the values of its form's fields, comments, and attached files."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from longline.extract.pdf.layer import TextLayer
from longline.extract.pdf.lines import Box, Line

CHECKED, UNCHECKED = "☑", "☐"
VALUE_SIZE = 10.0  # points, for a value with no label to take its size from
MAX_PLACED_VALUES = 1000  # on one page; any further ones follow its text
MAX_LABEL_DISTANCE = 30.0  # points, of a label above its field

_PASSWORD = 1 << 13  # among a field's flags
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_NO_COMMENTS = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)
_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOICES = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)


@dataclass(slots=True)
class Value:
    """What a field of a form shows."""

    text: str
    name: str  # stands in for a label, if the page has none beside it
    box: Box


@dataclass(slots=True)
class Annotations:
    """The values, comments and files of one page."""

    values: list[Value] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    files: list[Any] = field(default_factory=list)  # PDFium's handles, which last as long as the document


def annotations_of(page: pdfium.PdfPage, form: Any, layer: TextLayer) -> Annotations:
    """Read a page's annotations. `form` is PDFium's handle of the document's form, if it has one."""
    found = Annotations()
    for number in range(raw.FPDFPage_GetAnnotCount(page.raw)):
        annotation = raw.FPDFPage_GetAnnot(page.raw, number)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind in _NO_COMMENTS or raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
            pass
        elif kind == raw.FPDF_ANNOT_WIDGET:
            found.values += filter(None, [_value(annotation, form, layer)])
        else:
            found.comments += filter(None, [_string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")])
            if kind == raw.FPDF_ANNOT_FILEATTACHMENT:
                found.files += filter(None, [raw.FPDFAnnot_GetFileAttachment(annotation)])
        raw.FPDFPage_CloseAnnot(annotation)
    return found


def _string(getter: Callable[..., int], *arguments: object) -> str:
    size = getter(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2 + 1))()
    getter(*arguments, buffer, size)
    return bytes(buffer).decode("utf-16-le", "ignore").strip("\0").strip()


def _value(widget: Any, form: Any, layer: TextLayer) -> Value | None:
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget) if form else -1
    name = _string(raw.FPDFAnnot_GetStringValue, widget, b"TU")
    if kind < 0:  # the form does not list it, but viewers show it
        is_text = _string(raw.FPDFAnnot_GetStringValue, widget, b"FT") in ("Tx", "Ch")
        raw.FPDFAnnot_GetNumberValue(widget, b"Ff", flags := ctypes.c_float())
        is_shown = is_text and not int(flags.value) & _PASSWORD
        text = _string(raw.FPDFAnnot_GetStringValue, widget, b"V") if is_shown else ""
    elif kind in _BOXES:
        text = CHECKED if raw.FPDFAnnot_IsChecked(form, widget) else UNCHECKED
        name = name or _string(raw.FPDFAnnot_GetFormFieldName, form, widget)
    elif kind in _CHOICES:
        options = range(raw.FPDFAnnot_GetOptionCount(form, widget))
        chosen = (at for at in options if raw.FPDFAnnot_IsOptionSelected(form, widget, at))
        text = ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, widget, at) for at in chosen)
        text = text or _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)
    elif (
        kind == raw.FPDF_FORMFIELD_TEXTFIELD and not raw.FPDFAnnot_GetFormFieldFlags(form, widget) & _PASSWORD
    ):
        text = _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)
    else:
        return None
    raw.FPDFAnnot_GetRect(widget, rect := raw.FS_RECTF())
    (left, right), (bottom, top) = sorted((rect.left, rect.right)), sorted((rect.bottom, rect.top))
    text = "\n".join(filter(None, map(str.strip, text.splitlines())))
    return Value(text, name, layer.upright(left, bottom, right, top)) if text else None


def with_values(lines: list[Line], values: list[Value], layer: TextLayer) -> list[Line]:
    """Put each value among a page's lines: beside the text on its level, or else after the text above it."""
    lines = list(lines)
    for number, value in enumerate(sorted(values, key=lambda each: (-each.box.top // 5, each.box.left))):
        own = Line(value.text, *value.box, VALUE_SIZE)
        others = list(enumerate(lines)) if number < MAX_PLACED_VALUES else []
        if beside := [(at, line) for at, line in others if line.is_beside(own)]:
            before = [(at, line) for at, line in beside if line.left < own.left]
            at, label = (
                max(before, key=lambda each: each[1].left)
                if before
                else min(beside, key=lambda each: each[1].left)
            )
            own.size = label.size
            lines[at : at + 1] = _around(own, label, layer)
        elif value.text != UNCHECKED:
            above = [(line.bottom - own.top, -at) for at, line in others if line.middle > own.top]
            distance, at = min(above, default=(MAX_LABEL_DISTANCE, 1 if others else 1 - len(lines)))
            if value.name and (distance >= MAX_LABEL_DISTANCE or value.text == CHECKED):
                own.text = f"{value.name}: {value.text}"
            own.size = lines[-at].size if above else VALUE_SIZE
            lines.insert(1 - at, own)
    return lines


def _around(value: Line, label: Line, layer: TextLayer) -> list[Line]:
    """Return a value and a line from left to right. The line is cut if it goes on after the value."""
    if label.start < 0:
        return sorted([label, value], key=lambda line: line.left)
    # A blank to write on lies under the value, and a box that is drawn as a character comes before it.
    centre = min(value.left + value.size, (value.left + value.right) / 2)
    end = label.start + len(label.text)
    cut = next((at for at, (left, *_) in layer.glyphs(label) if left >= centre), end)
    before = label.text[: cut - label.start].rstrip("_＿ ").rstrip()
    after = label.text[cut - label.start :].lstrip("_＿ ").lstrip()
    parts = [layer.line(label.start, before)] if before else []
    return [*parts, value, *([layer.line(end - len(after), after)] if after else [])]
