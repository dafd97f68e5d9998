"""A file as it is given to the conversion library, with the text that the library would drop or misplace.

The library spells Chinese numbers in digits. So a list's format is added to its first number as a tag, which the
library counts along and `untagged` reads back.
"""

import re
from dataclasses import dataclass, field

from longline.extract.office.numerals import FORMAT_CODES, MAX_SPELLED, spelled

# Characters for private use, which the library passes through.
LABEL = "\ue7f0"  # on both sides of a list item's number, as the file spells it
FIELD = "\ue7f1"  # on both sides of a field's instruction
ASIDES = "\ue7f2"  # a paragraph of its own, before the text boxes and comments that were moved to the end
MARGINS = "\ue7f3"  # the same, before the headers and footers

_TAGGED_CODES = {code for code in FORMAT_CODES if 4 < code < 100 and FORMAT_CODES[code] != "bullet"}
_TAGGED = re.compile(r"17(\d\d)00(\d{4})(?=(\.\d)?)")


@dataclass(slots=True)
class Prepared:
    data: bytes
    asides: list[str] = field(default_factory=list)  # text boxes, comments and ruby readings
    margins: list[str] = field(default_factory=list)  # the lines of headers and footers


def tagged(start: int, format_code: int) -> int:
    """Return a list's first number, with a tag if the library does not know its format."""
    is_needed = format_code in _TAGGED_CODES and 0 <= start <= MAX_SPELLED
    return int(f"17{format_code:02}00{start:04}") if is_needed else start


def untagged(label: str) -> str:
    """Spell the tagged numbers in a label. One that leads a number such as 2.1 stays in digits."""

    def spelling(found: re.Match[str]) -> str:
        code = int(found[1])
        if code not in _TAGGED_CODES:
            return found[0]
        return spelled(int(found[2]), "decimal" if found[3] else FORMAT_CODES[code])

    return _TAGGED.sub(spelling, label)
