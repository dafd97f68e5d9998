"""The parsers of images and audio files, which extract their metadata and, with OCR, an image's text."""

import re
from contextlib import suppress
from io import BytesIO

from PIL import ExifTags, Image, ImageOps, ImageSequence
from tinytag import TinyTag, TinyTagException

from longline.decoding import decode_words
from longline.errors import UnreadableError
from longline.extract import ocr, xml
from longline.extract.assembly import ParsedFile, Properties
from longline.messages import Message
from longline.structure import Paragraph

_TAG = ExifTags.Base


def read_image(data: bytes) -> ParsedFile:
    try:
        with Image.open(BytesIO(data)) as image:
            contents = ParsedFile("image", _image_properties(image))
            if ocr.is_available():
                frames = ImageSequence.Iterator(image) if image.format == "TIFF" else [image]
                texts = (ocr.read_picture(ImageOps.exif_transpose(frame)) for frame in frames)
                contents.elements = [Paragraph(text) for text in texts]
    except (OSError, SyntaxError, Image.DecompressionBombError):
        raise UnreadableError(Message("image-damaged", "it is a damaged or outsized image")) from None
    contents.elements.insert(0, Paragraph(contents.properties.subject))
    return contents


def _image_properties(image: Image.Image) -> Properties:
    exif = image.getexif()
    tags = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}
    xmp = Properties()
    if isinstance(packet := image.info.get("xmp"), bytes):
        with suppress(UnreadableError):  # the picture and its other tags may still be sound
            xmp = xml.properties_in(xml.parse(packet.rstrip(b"\0")))

    def first(*keys: int | str) -> str:
        """Return the first of these EXIF tags (numbers) or PNG text chunks (names) that has text."""
        for key in keys:
            value = image.info.get(key) if isinstance(key, str) else tags.get(key)
            if isinstance(value, bytes):  # Windows writes its own tags in UTF-16
                value = value.decode("utf-16-le", errors="replace")
            elif isinstance(value, str) and isinstance(key, int):  # Pillow reads EXIF text as Latin-1
                value = decode_words(value.encode("latin-1", errors="replace"))
            if isinstance(value, str) and value.strip("\0 "):
                return value.strip("\0 ")
        return ""

    day = first(_TAG.DateTimeOriginal, _TAG.DateTime, "Creation Time")
    return Properties(
        title=first(_TAG.XPTitle, "Title") or xmp.title,
        author=first(_TAG.XPAuthor, _TAG.Artist, "Author") or xmp.author,
        date=re.sub(r"^(\d{4}):(\d\d):", r"\1-\2-", day) or xmp.date,
        subject=first(_TAG.ImageDescription, _TAG.XPSubject, _TAG.XPComment, "Description", "Comment")
        or xmp.subject,
        keywords=first(_TAG.XPKeywords),
    )


def read_audio(data: bytes) -> ParsedFile:
    try:
        tag = TinyTag.get(file_obj=BytesIO(data), duration=False)
    except TinyTagException:
        raise UnreadableError(Message("audio-damaged", "it is a damaged recording")) from None
    text = "\n\n".join(filter(None, (tag.album, tag.genre, tag.comment, *tag.other.get("lyrics", ()))))
    return ParsedFile(
        "audio", Properties(tag.title or "", tag.artist or "", tag.year or ""), [Paragraph(text)]
    )
