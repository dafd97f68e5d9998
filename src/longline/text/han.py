"""Han characters: finding them in a text, and what follows from their being written without spaces."""

import re
from array import array

# This class takes 3 ms to compile in each pattern that uses it.
# Kana are included, since they too are written without spaces.
HAN = "\u3007\u3041-\u3096\u30a1-\u30fa\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
HAN_RUN = re.compile(rf"([{HAN}]+)")
# Spaces and a single line break inside Chinese are layout, as in "通 知".
# Patterns that scan whole texts open with a character, not a look-behind: that lets them skip ahead.
_HAN_SPACING = re.compile(rf"[ \n](?<=[{HAN}].)(?:(?<= ) *+\n?+)?+ *+(?=[{HAN}])", re.DOTALL)
_HAN_LEADS = bytes([*range(0xE3, 0xEA), 0xEF, 0xF0])  # in UTF-8, each Han character begins with one of these
_SHORT_TEXT = 200  # characters


def is_han(token: str) -> bool:
    """Return whether a token begins with a Han character."""
    return HAN_RUN.match(token) is not None


def has_han(text: str) -> bool:
    if text.isascii():
        return False
    # Bytes are searched many times as fast as a pattern searches text.
    may_have = len(text) < _SHORT_TEXT or any(map(text.encode(errors="replace").__contains__, _HAN_LEADS))
    return may_have and HAN_RUN.search(text) is not None


def remove_han_spacing(folded: str) -> str:
    """Remove the spaces and single line breaks between Han characters, which are only layout."""
    return _HAN_SPACING.sub("", folded) if has_han(folded) else folded


def han_pairs(tokens: str) -> str:
    """Return every two neighbouring Han characters in space-joined tokens, joined by spaces.

    The characters at a run's ends also come out alone, which is harmless, since no query asks for them.
    """
    runs = re.findall(rf"[{HAN}](?: [{HAN}])++", tokens) if has_han(tokens) else ()
    characters = array("I", "   ".join(runs)[::2].encode("utf-32-le"))
    pairs = array("I", " ".encode("utf-32-le")) * (3 * len(characters) - 3)
    pairs[0::3], pairs[1::3] = characters[:-1], characters[1:]
    return str(pairs, "utf-32-le")
