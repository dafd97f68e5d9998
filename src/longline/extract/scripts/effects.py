"""What a script would do to its page, as told from the names that it calls and assigns to."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from longline.extract.scripts.values import Object, Value, as_text

# Calls that ask a server for data. Their addresses are no links, and their callbacks wait for the answer.
REQUEST = re.compile(
    r"ajax|axios|fetch|xhr|request|json|post|submit|send|(?:\$|jquery|http|\))\.(?:get|load)$", re.IGNORECASE
)

_OPENS = ("open", "navigate", "showModalDialog", "location.assign", "location.replace")
_INSERTS = ("html", "append", "prepend", "after", "before", "replaceWith", "insertAdjacentHTML")


class Call(NamedTuple):
    """A call that a script makes. It is `outside` if the page does not define the function."""

    name: str
    arguments: list[Value]
    outside: bool


@dataclass(slots=True)
class Effects:
    """What a script would do to its page."""

    printed: list[str] = field(default_factory=list)  # pieces of one text, by document.write
    inserted: list[str] = field(default_factory=list)  # whole fragments of markup
    opened: list[str] = field(default_factory=list)  # the addresses that it goes to
    sources: list[str] = field(default_factory=list)  # the addresses that it gives to frames and the like
    calls: list[Call] = field(default_factory=list)
    arrays: list[list[Value]] = field(default_factory=list)
    numbers: Object = field(default_factory=dict)  # by the name of the variable or parameter that held each

    def note_assignment(self, name: str, value: Value) -> None:
        """Record the effect of assigning to a dotted name outside the script."""
        text, key = as_text(value), name.rpartition(".")[2]
        if name in ("location", "location.href"):
            self.opened.append(text)
        elif name == "location.search":
            self.opened.append("?" + text.removeprefix("?"))
        elif key in ("innerHTML", "outerHTML"):
            self.inserted.append(text)
        elif key in ("src", "data"):
            self.sources.append(text)

    def note_call(self, name: str, arguments: list[Value]) -> None:
        """Record the effect of calling a function that the page does not define."""
        texts, method = [as_text(each) for each in arguments], name.rpartition(".")[2]
        if name in ("document.write", "document.writeln"):
            self.printed += texts
        elif name in _OPENS:
            self.opened += texts[:1]
        elif method in _INSERTS:
            self.inserted += texts[-1:]
        elif method in ("attr", "setAttribute") and texts[:1] == ["src"]:
            self.sources += texts[1:]
        else:
            self.calls.append(Call(name, arguments, outside=True))
