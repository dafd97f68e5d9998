"""The text of one Word paragraph, without what is deleted, hidden or only a field's instruction."""

import re
from xml.etree.ElementTree import Element

from longline.extract.office.arrangement import ruby_in_field
from longline.extract.office.markup import integer, is_on, value
from longline.extract.office.styles import Styles

DELETED = frozenset(("{w}del", "{w}moveFrom"))

_SIGNS = {
    **dict.fromkeys(("{w}tab", "{w}ptab"), "\t"),
    **dict.fromkeys(("{w}br", "{w}cr"), "\n"),
    "{w}noBreakHyphen": "-",
}
_MATH_SIGNS = {"{m}den": "/", "{m}sup": "^", "{m}sub": "_", "{m}rad": "√", "{m}d": "("}
_SYMBOLS = {
    ("Wingdings", 0xFE): "☑",
    ("Wingdings", 0xFD): "☒",
    ("Wingdings", 0xFC): "✓",
    ("Wingdings", 0xA8): "☐",
    ("Wingdings 2", 0x52): "☑",
    ("Wingdings 2", 0xA3): "☐",
}
_SILENT = DELETED | {"{w}pPr", "{w}rPr", "{w}sdtPr", "{w}proofErr", "{w}bookmarkStart", "{w}bookmarkEnd"}
_ANCHORED = frozenset(
    ("{w}drawing", "{w}pict", "{w}object", "{w}altChunk", "{w}footnote", "{w}endnote", "{w}comment")
)
_RAISE, _LOWER = "\x01", "\x02"  # XML cannot hold these
_RAISED = re.compile(f"{_RAISE}([^{_LOWER}]*){_LOWER}")
_NOTE_MARK = re.compile(r"[\d\W]*\d[\d\W]*|[a-z]|[ivx]+|[①-⑳]+")
_UNIT = re.compile(r"(?<![A-Za-z])(?:[kcdm]?m|ft|in)$")


class Runs:
    """A reader of a document's paragraphs, one after another."""

    def __init__(self, styles: Styles) -> None:
        self.readings: list[str] = []  # of ruby, which would split its sentence
        self._styles = styles
        self._pieces: list[str] = []
        self._anchored: list[Element] = []
        self._fields: list[list[str] | None] = []  # each open field's instruction, until its result begins

    def read(self, paragraph: Element) -> tuple[str, list[Element]]:
        """Return a paragraph's text, and the drawings and notes that are anchored in it."""
        self._pieces, self._anchored, self._fields = [], [], []
        self._collect(paragraph)
        text = "".join(self._pieces)
        if _RAISE in text:
            text = _RAISED.sub(_set_apart, text.replace(_LOWER + _RAISE, ""))
        return text, self._anchored

    def _collect(self, parent: Element, is_raised: bool = False) -> None:
        pieces = self._pieces
        for child in parent:
            tag = child.tag
            if tag == "{w}t" or tag == "{m}t":
                if child.text and not (self._fields and any(self._fields)):
                    pieces.append(f"{_RAISE}{child.text}{_LOWER}" if is_raised else child.text)
            elif tag == "{w}r":
                if (properties := child.find("{w}rPr")) is None or not len(properties):
                    self._collect(child)
                    continue
                own = self._styles.format_of(value(properties, "{w}rStyle")).for_run(properties)
                if not own.is_hidden:
                    self._collect(child, own.is_raised)
            elif tag in _SILENT:
                continue
            elif tag in _SIGNS:
                pieces.append(_SIGNS[tag])
            elif tag in _ANCHORED:
                self._anchored.append(child)
            elif tag in ("{w}footnoteReference", "{w}endnoteReference"):
                if child.get("{w}customMarkFollows") in ("1", "true", "on"):
                    return
            else:
                self._collect_rare(child)

    def _collect_rare(self, element: Element) -> None:
        if element.tag == "{w}fldChar":
            self._step_field(element)
        elif element.tag == "{w}instrText":
            if self._fields and (instruction := self._fields[-1]):
                instruction.append(element.text or "")
        elif element.tag == "{w}rt":
            self.readings.append("".join(each.text or "" for each in element.iter("{w}t")))
        elif element.tag == "{w}sym":
            self._pieces.append(_symbol(element))
        elif element.tag == "{mc}AlternateContent":
            for choice in element[:1]:  # the others say the same for older readers
                self._collect(choice)
        elif len(element):
            self._pieces.append(_MATH_SIGNS.get(element.tag, ""))
            self._collect(element)
            self._pieces.append(")" if element.tag == "{m}d" else "")

    def _step_field(self, mark: Element) -> None:
        kind = mark.get("{w}fldCharType")
        if kind == "begin":
            self._fields.append([""])
            self._pieces.append(_form_value(mark))
        elif self._fields:
            if ruby := ruby_in_field("".join(self._fields.pop() or ())):
                self._pieces.append(ruby[0])
                self.readings.append(ruby[1])
            if kind == "separate" and self._fields:
                self._fields.append(None)


def _set_apart(raised: re.Match[str]) -> str:
    """Put spaces around a raised note mark. The power of a unit, as in m2, is none."""
    text, start, end = raised.string, raised.start(), raised.end()
    is_power = raised[1] in ("2", "3") and _UNIT.search(text, max(0, start - 2), start)
    if is_power or not _NOTE_MARK.fullmatch(raised[1][:20]):
        return raised[1]
    return " " * text[start - 1 : start].isalnum() + raised[1] + " " * text[end : end + 1].isalnum()


def _symbol(symbol: Element) -> str:
    try:
        code = int(symbol.get("{w}char", ""), 16)
    except ValueError:
        return ""
    return _SYMBOLS.get((symbol.get("{w}font", ""), code % 256), chr(code) if 256 < code < 0xD800 else " ")


def _form_value(field: Element) -> str:
    """Return what a check box or a drop-down list shows, which is not among the runs."""
    for box in field.iter("{w}checkBox"):
        return "☐☑"[is_on(box, "{w}default" if value(box, "{w}checked") is None else "{w}checked")]
    for choices in field.iter("{w}ddList"):
        chosen = integer(value(choices, "{w}result") or value(choices, "{w}default"))
        return "".join(
            each.get("{w}val", "") for each in choices.findall("{w}listEntry")[chosen : chosen + 1]
        )
    return ""
