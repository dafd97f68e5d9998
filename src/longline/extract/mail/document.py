"""The document of a mail: its subject, sender, date and text, with its recipients to be found by."""

import re
from dataclasses import replace

from longline.extract.assembly import ParsedFile, Properties, assemble, clean
from longline.extract.html_structure import elements_in
from longline.extract.mail.mime import parse_mime
from longline.extract.mail.model import Body, Mail
from longline.extract.mail.outlook import parse_outlook
from longline.model import Document
from longline.structure import Element, Paragraph

_BLANK_LINES = re.compile(r"\n\s*\n")


def parse_mail(data: bytes, kind: str) -> Mail:
    """Parse a mail of the kind "eml" or "msg". Raises UnreadableError, with the cause."""
    return parse_outlook(data) if kind == "msg" else parse_mime(data)


def read_mail(data: bytes, kind: str) -> Document:
    """Return a mail's own document, which names its attachments but does not hold their text."""
    mail = parse_mail(data, kind)
    properties = Properties(mail.subject, mail.sender.name or mail.sender.address, str(mail.day or ""))
    elements = [element for body in mail.bodies() for element in _elements(body)]
    people = (" ".join(filter(None, person)) for person in (mail.sender, *mail.recipients))
    names = [clean(each.name) for each in mail.attachments]
    rest = "\n\n".join(filter(None, [*map(clean, people), *names]))
    return replace(assemble(ParsedFile(kind, properties, elements)), rest=rest, attachments=names)


def _elements(body: Body) -> list[Element]:
    if body.subtype == "html":
        return elements_in(body.text)
    if body.subtype == "rtf":
        from longline.extract.office import read_office

        return read_office(body.text.encode("latin-1"), "rtf").elements
    return [Paragraph(text) for text in _BLANK_LINES.split(clean(body.text))]
