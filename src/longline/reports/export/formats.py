"""The export formats. Each writer returns how many documents it wrote."""

import gzip
import json
import os
import re
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from longline.errors import SettingsError
from longline.messages import Message
from longline.reports.export.rows import rows
from longline.runner.batches import ROWS, batches
from longline.runtime import Topic
from longline.search.record_originals import record_originals
from longline.settings.files import atomic_write
from longline.store import warc
from longline.store.ids import listed
from longline.text.spreadsheets import EXCEL_CELL_LENGTH, csv_writer
from longline.urls import page_id

# Valid inside a JSON string, but many parsers of JSON Lines would break the line there.
_LINE_SEPARATORS = str.maketrans({"\x85": "\\u0085", "\u2028": "\\u2028", "\u2029": "\\u2029"})
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_XML_DECLARATION = b'<?xml version="1.0" encoding="UTF-8"?>\n'
_COLUMNS = ("url", "title", "author", "source", "date", "type", "text", "archived", "archived_on")


def write_jsonl(topic: Topic, output: BinaryIO) -> int:
    count = 0
    for row in rows(topic):
        output.write(json.dumps(row, ensure_ascii=False).translate(_LINE_SEPARATORS).encode() + b"\n")
        count += 1
    return count


def write_csv(topic: Topic, output: BinaryIO) -> int:
    with topic.store.read() as tx:
        own = list(tx.own_fields.kinds())
    write = csv_writer(output)
    write([*_COLUMNS, "text_is_cut", "fields", *(f"fields.{name}" for name in own)])
    count = 0
    for row in rows(topic):
        is_cut = len(row["text"].encode("utf-16-le")) // 2 >= EXCEL_CELL_LENGTH
        fields = json.dumps(row["fields"], ensure_ascii=False)
        write([*map(row.get, _COLUMNS), "yes" * is_cut, fields, *map(row["fields"].get, own)])
        count += 1
    return count


def write_xml(topic: Topic, output: BinaryIO) -> int:
    output.write(_XML_DECLARATION + b"<documents>\n")
    count = 0
    for row in rows(topic):
        output.write(_as_xml(row))
        count += 1
    output.write(b"</documents>\n")
    return count


def write_xml_files(topic: Topic, folder: Path) -> int:
    """Write one XML file for each document, named by its id so that exporting again replaces it."""
    folder.mkdir(parents=True, exist_ok=True)
    count = 0
    for row in rows(topic):
        with atomic_write(folder / f"{page_id(topic.store.id, row['url']):016x}.xml") as file:
            file.write(_XML_DECLARATION + _as_xml(row))
        count += 1
    return count


def _as_xml(row: dict[str, Any]) -> bytes:
    document = Element("document")
    for name, value in row.items():
        element = SubElement(document, name)
        if isinstance(value, dict):
            for key, each in value.items():
                SubElement(element, "field", name=key).text = (
                    f"{each:.15g}" if isinstance(each, float) else each
                )
        elif isinstance(value, list):
            for each in value:
                SubElement(element, "keyword").text = each
        else:
            element.text = value
    indent(document)
    # XML has no way at all to spell these characters.
    return NOT_XML.sub(" ", tostring(document, encoding="unicode")).encode() + b"\n"


def write_warc(topic: Topic, output: BinaryIO, plain: bool = False) -> int:
    """Write the kept pages' originals, which are gzipped WARC records already. `plain` unpacks them."""

    def write(member: bytes) -> None:
        output.write(gzip.decompress(member) if plain else member)

    write(warc.info_record({"software": f"Longline/{version('longline')}", "format": "WARC File Format 1.0"}))
    with topic.store.read() as tx:
        ids, packed = tx.locations.pages(only_kept=True), listed(tx.records.ids(only_kept=True))
    count = 0
    for batch in batches(ids, ROWS):
        with topic.store.read() as tx:
            locations = tx.locations.of_pages(batch)
        for page in sorted(locations, key=locations.__getitem__):
            if original := topic.read_original(page, locations[page]):
                write(original)
                count += 1
    for batch in batches(packed, ROWS):
        with topic.store.read() as tx:
            originals = list(record_originals(tx, batch))
        for response in originals:
            write(warc.to_record(response))
        count += len(originals)
    return count


WRITERS: dict[str, Callable[[Topic, BinaryIO], int]] = {
    "jsonl": write_jsonl,
    "csv": write_csv,
    "xml": write_xml,
    "warc": write_warc,
}


def export(topic: Topic, output: str | os.PathLike[str] | BinaryIO, format: str) -> int:
    """Write a topic's kept documents to a file, a stream or, for XML, a folder. Return how many."""
    if (write := WRITERS.get(format.lower())) is None:
        raise SettingsError(
            Message(
                "export-format-unknown",
                "unknown export format {format!r}; use {formats}",
                format=format,
                formats=list(WRITERS),
            )
        )
    if not isinstance(output, str | os.PathLike):
        return write(topic, output)
    path = Path(output).expanduser()
    if format.lower() == "xml" and (path.is_dir() or not (path.suffix or path.exists())):
        return write_xml_files(topic, path)
    with atomic_write(path) as file:
        is_plain_warc = write is write_warc and path.suffix.lower() == ".warc"
        return write_warc(topic, file, plain=True) if is_plain_warc else write(topic, file)
