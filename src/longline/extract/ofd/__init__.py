"""The parser of OFD (GB/T 33190), China's format for official documents, which is a ZIP of XML pages."""

from longline.extract.ofd.document import read_ofd

__all__ = ["read_ofd"]
