"""The preparation of an RTF file for the conversion library, which skips some groups that a person sees."""

import re

from longline.extract.office.prepared import ASIDES, FIELD, LABEL, MARGINS, Prepared

_GROUP = re.compile(
    rb"\{\s*(?:\\\*\s*)?\\(?:(?P<margin>(?:header|footer)[lrf]?)|(?P<aside>annotation|shptxt)|(?P<label>listtext)"
    rb"|(?P<ruby>fldinst(?=[^}]{0,400}?EQ \\\\\*)))(?![a-z]) ?"
    rb"|(?P<deleted>\\deleted(?![a-z0]))"
)
_BRACE = re.compile(rb"\\[\\{}]|[{}]")
_NOT_DELETED = re.compile(rb"\\(?:deleted0|plain)(?![a-z])")


def prepare_rtf(data: bytes) -> Prepared:
    """Make list numbers and ruby plain text, drop tracked deletions, and move other hidden groups to the end."""
    kept: list[bytes] = []
    moved: dict[str | None, list[bytes]] = {"aside": [], "margin": []}
    done = 0
    while found := _GROUP.search(data, done):
        end = _group_end(data, found.end())
        content = data[found.end() : end]
        kept.append(data[done : found.start()])
        done = end + 1
        if found.lastgroup == "deleted":
            resumed = _NOT_DELETED.search(content)
            done = (
                found.end() + resumed.start() if resumed and b"{" not in content[: resumed.start()] else end
            )
        elif found.lastgroup in moved:
            moved[found.lastgroup].append(rb"{\pard %s\par}" % content)
        else:
            mark = _escaped(LABEL if found.lastgroup == "label" else FIELD)
            kept.append(b"%s{%s}%s" % (mark, content, mark))
    if not kept:
        return Prepared(data)
    body = b"".join([*kept, data[done:]]).rstrip(b"\0 \r\n\t").removesuffix(b"}")
    for mark, groups in zip((ASIDES, MARGINS), moved.values(), strict=True):
        body += rb"\par\pard\plain %s\par %s" % (_escaped(mark), b"".join(groups))
    return Prepared(body + b"}")


def _escaped(character: str) -> bytes:
    return rb"{\uc1\u%d?}" % (ord(character) - 2**16)


def _group_end(data: bytes, start: int) -> int:
    depth = 1
    for brace in _BRACE.finditer(data, start):
        depth += (brace[0] == b"{") - (brace[0] == b"}")
        if not depth:
            return brace.start()
    return len(data)
