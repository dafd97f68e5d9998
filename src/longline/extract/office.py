"""The parser of text documents and slides: Word, PowerPoint, their WPS twins, RTF, OpenDocument and EPUB."""

from collections.abc import Iterable, Iterator

import anydoc

from longline.errors import UnreadableError
from longline.extract.assembly import ParsedFile
from longline.extract.properties import properties_of
from longline.extract.reasons import ENCRYPTED, damaged
from longline.messages import Message
from longline.structure import Heading, Paragraph


def read_office(data: bytes, kind: anydoc.Format) -> ParsedFile:
    # Use only to_document, which runs locally. The library's other entry points can upload a file for OCR.
    try:
        document = anydoc.to_document(data, kind)
    except anydoc.EncryptedError:
        raise UnreadableError(ENCRYPTED) from None
    except anydoc.ResourceLimitError as error:
        raise UnreadableError(
            Message("office-past-limit", "it is past a limit of the reader: {cause}", cause=error)
        ) from None
    except anydoc.ConvertError as error:
        raise UnreadableError(damaged(error)) from None
    blocks = [*document.blocks, *(block for note in document.notes for block in note.blocks)]
    elements = [
        (Heading if block.kind == "heading" else Paragraph)("\n\n".join(_texts([block]))) for block in blocks
    ]
    return ParsedFile(kind, properties_of(data), [*elements])


def _texts(blocks: Iterable[anydoc.Block]) -> Iterator[str]:
    for block in blocks:
        if block.list:
            yield from _texts(inner for item in block.list.items for inner in item.blocks)
        elif block.table:
            for row in block.table.grid:
                yield "\t".join(" ".join(_texts(slot.cell.blocks)) for slot in row if slot.cell)
        elif block.blocks:
            yield from _texts(block.blocks)
        elif text := (block.text or _inline(block.content)).strip():
            yield text


def _inline(content: list[anydoc.Inline] | None) -> str:
    return "".join(
        "\n" if each.kind == "line_break" else each.text or each.alt or _inline(each.content)
        for each in content or ()
    )
