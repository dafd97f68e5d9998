"""The PDF parser. A PDF only places glyphs and strokes, so its structure is inferred from where they lie."""

from longline.extract.pdf.reader import read_pdf

__all__ = ["read_pdf"]
