"""The parser of Excel 2003's XML, which many sites export under the name .xls."""

from collections import defaultdict
from contextlib import suppress
from datetime import datetime
from xml.etree.ElementTree import Element

from longline.extract import xml
from longline.extract.assembly import ParsedFile
from longline.extract.sheets.layout import parsed_workbook
from longline.extract.sheets.number_formats import BUILT_IN
from longline.extract.sheets.sheet import Sheet
from longline.extract.sheets.values import Display
from longline.structure import Merge

_NAMED_FORMATS = {
    "General Number": "",
    "Fixed": BUILT_IN[2],
    "Percent": BUILT_IN[10],
    "Scientific": BUILT_IN[11],
    "General Date": BUILT_IN[22],
    "Medium Date": BUILT_IN[15],
    "Short Time": BUILT_IN[20],
    "Medium Time": BUILT_IN[18],
    "Long Time": BUILT_IN[19],
    "Euro Currency": '"€"#,##0.00',
    **dict.fromkeys(("Standard", "Currency"), BUILT_IN[4]),
    **dict.fromkeys(("Short Date", "Long Date"), BUILT_IN[14]),
    **{name: '"{0}";"{0}";"{1}"'.format(*name.split("/")) for name in ("Yes/No", "True/False", "On/Off")},
}


def read_spreadsheet_ml(root: Element) -> ParsedFile:
    codes: dict[str, str] = {}
    for style in xml.named(root, "Style"):
        own = (xml.attribute(each, "Format") for each in style if xml.name_of(each) == "NumberFormat")
        code = next(own, codes.get(xml.attribute(style, "Parent"), ""))
        codes[xml.attribute(style, "ID")] = _NAMED_FORMATS.get(code, code)
    display = Display()
    sheets = [_read_sheet(each, codes, display) for each in root if xml.name_of(each) == "Worksheet"]
    return parsed_workbook("xls", xml.properties_in(root), sheets, display)


def _attributes(element: Element) -> dict[str, str]:
    return {key.rpartition("}")[2]: value for key, value in element.items()}


def _number(attributes: dict[str, str], name: str, default: int = 0) -> int:
    written = attributes.get(name, "")
    return int(written[:9]) if written.isdecimal() else default


def _read_sheet(sheet: Element, codes: dict[str, str], display: Display) -> Sheet:
    cells: dict[int, dict[int, str]] = defaultdict(dict)
    merges, notes, row = [], [], 0
    column_styles: dict[int, str] = {}
    column = 0
    for each in map(_attributes, xml.named(sheet, "Column")):
        first = _number(each, "Index", column + 1)
        column = first + min(_number(each, "Span"), 255)
        column_styles |= dict.fromkeys(range(first, column + 1), each.get("StyleID", ""))
    for line in xml.named(sheet, "Row"):
        of_row = _attributes(line)
        row, column = _number(of_row, "Index", row + 1), 0
        for cell in line:
            own = _attributes(cell)
            column = _number(own, "Index", column + 1)
            style = own.get("StyleID") or of_row.get("StyleID") or column_styles.get(column, "")
            for child in cell:
                if (name := xml.name_of(child)) == "Data":
                    cells[row][column] = display.by(codes.get(style, ""))(_value(child))
                elif name == "Comment":
                    notes.append("".join(child.itertext()))
            down, across = _number(own, "MergeDown"), _number(own, "MergeAcross")
            if down or across:
                merges.append(Merge(row, column, down + 1, across + 1))
            column += across
        row += _number(of_row, "Span")
    return Sheet.of_cells(xml.attribute(sheet, "Name"), cells, merges, notes)


def _value(data: Element) -> object:
    text, kind = "".join(data.itertext()), xml.attribute(data, "Type")
    with suppress(ValueError):
        # Exporters type long codes as numbers, whose last digits a float would lose.
        if kind == "Number" and not (text.isdigit() and len(text) > 15):
            return float(text)
        if kind == "DateTime":
            moment = datetime.fromisoformat(text.strip()).replace(tzinfo=None)
            return moment.time() if moment.year < 1900 else moment
    return text.strip() == "1" if kind == "Boolean" else text
