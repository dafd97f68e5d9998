"""The preparation of an RTF file for the conversion library, which skips some groups that a person sees."""

import re

from longline.extract.office.prepared import ASIDES, FIELD, LABEL, MARGINS, Prepared

_GROUP = re.compile(
    rb"\\(?:(?P<margin>(?:header|footer)[lrf]?)|(?P<aside>annotation|shptxt)|(?P<label>listtext|pntext)"
    rb"|(?P<ruby>fldinst(?=[^}]{0,400}?EQ \\\\\*))|(?P<deleted>deleted(?!0)))(?![a-z]) ?"
)
_OPENING = re.compile(rb"\{\s*(?:\\\*\s*)?\Z")
_SCOPE = re.compile(rb"\\[\\{}]|[{}]|\\(deleted0|plain)(?![a-z])")


def prepare_rtf(data: bytes) -> Prepared:
    """Make list numbers and ruby plain text, drop tracked deletions, and move other hidden groups to the end."""
    kept: list[bytes] = []
    moved: dict[str | None, list[bytes]] = {"aside": [], "margin": []}
    done = 0
    while found := _GROUP.search(data, done):
        if found.lastgroup == "deleted" and data[found.start() - 1] != ord("\\"):
            kept.append(data[done : found.start()] + b"{}")
            done = _scope_end(data, found.end(), is_deletion=True)
            continue
        if not (brace := _OPENING.search(data, max(done, found.start() - 8), found.start())):
            kept.append(data[done : found.end()])  # it is text, such as a path with a backslash
            done = found.end()
            continue
        kept.append(data[done : brace.start()])
        end = _scope_end(data, found.end())
        content, done = data[found.end() : end], end + 1
        if found.lastgroup in moved:
            moved[found.lastgroup].append(rb"{\pard %s\par}" % content)
        else:
            mark = _escaped(LABEL if found.lastgroup == "label" else FIELD)
            kept.append(b"%s{%s}%s" % (mark, content, mark))
    if not kept:
        return Prepared(data)
    body = b"".join([*kept, data[done:]]).rstrip(b"\0 \r\n\t").removesuffix(b"}")
    for opening, groups in zip((ASIDES, MARGINS), moved.values(), strict=True):
        body += rb"\par\pard\plain %s\par %s" % (_escaped(opening), b"".join(groups))
    return Prepared(body + b"}")


def _escaped(character: str) -> bytes:
    return rb"{\uc1\u%d?}" % (ord(character) - 2**16)


def _scope_end(data: bytes, start: int, is_deletion: bool = False) -> int:
    """Return where the enclosing group ends, or where a deletion is switched off before that."""
    depth = 1
    for token in _SCOPE.finditer(data, start):
        depth += (token[0] == b"{") - (token[0] == b"}")
        if not depth or (is_deletion and depth == 1 and token[1]):
            return token.start()
    return len(data)
