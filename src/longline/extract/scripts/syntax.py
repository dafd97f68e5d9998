"""The parsing of JavaScript, and the reading of its syntax trees."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_ESCAPE = re.compile(r"\\(?:u([\da-fA-F]{4})|x([\da-fA-F]{2})|(.))", re.DOTALL)
_WHITE_SPACE = {"n": "\n", "r": "\r", "t": "\t", "\n": ""}


def parse(source: str) -> "Node":
    """Return the root of a script's syntax tree, in which a part that does not parse is an error node."""
    from tree_sitter import Parser  # most pages need no parser

    return Parser(_javascript()).parse(source.encode(errors="replace")).root_node


@cache
def _javascript() -> "Language":
    import tree_sitter_javascript
    from tree_sitter import Language

    return Language(tree_sitter_javascript.language())


def source_of(node: "Node | None") -> str:
    """Return a node's source text."""
    return (node.text or b"").decode(errors="replace") if node else ""


def parts_of(node: "Node | None") -> "list[Node]":
    """Return a node's children, without punctuation and comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def unescaped(literal: str) -> str:
    """Return the text that the inside of a string literal stands for."""
    if "\\" not in literal:
        return literal
    text = _ESCAPE.sub(_character, literal)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins surrogate pairs


def _character(escape: re.Match[str]) -> str:
    code = escape[1] or escape[2]
    return chr(int(code, 16)) if code else _WHITE_SPACE.get(escape[3], escape[3])
