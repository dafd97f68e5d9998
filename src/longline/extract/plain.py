"""The parsers of plain text, JSON, Markdown and delimited tables."""

import json
import re
from contextlib import suppress

from longline.extract.assembly import ParsedFile, Properties, table_of
from longline.extract.tables import read_table
from longline.structure import Heading, Paragraph

_FRONT_MATTER = re.compile(r"\A---\s*\n(.*?)\n---\s*\n", re.DOTALL)
_ENTRY = re.compile(r"^(\w+):\s*[\"']?(.*?)[\"']?\s*$", re.MULTILINE)


def read_plain(text: str) -> ParsedFile:
    return ParsedFile("text", elements=[Paragraph(text)])


def read_json(text: str) -> ParsedFile:
    """Parse JSON as plain text, decoding the escapes in its strings so that a search can find them."""
    with suppress(ValueError, RecursionError):
        text = json.dumps(json.loads(text), ensure_ascii=False, indent=1).replace("\\n", "\n")
    return read_plain(text)


def read_delimited(text: str, kind: str) -> ParsedFile:
    return ParsedFile(kind, elements=[table_of(row for _, row in read_table(text)[0])])


def read_markdown(text: str) -> ParsedFile:
    """Parse Markdown, taking its properties from the front matter or its first heading."""
    from markdown_it import MarkdownIt
    from selectolax.lexbor import LexborHTMLParser

    from longline.extract.layout import lay_out

    front = _FRONT_MATTER.match(text)
    entries = {key.lower(): value for key, value in _ENTRY.findall(front[1] if front else "")}
    body = LexborHTMLParser(MarkdownIt().enable("table").render(text[front.end() if front else 0 :])).body
    blocks = lay_out(body).blocks if body else []
    title = entries.get("title") or (blocks[0].text if blocks and blocks[0].is_heading else "")
    properties = Properties(
        title, entries.get("author", ""), entries.get("date", ""), entries.get("description", "")
    )
    return ParsedFile(
        "markdown", properties, [(Heading if b.is_heading else Paragraph)(b.text) for b in blocks]
    )
