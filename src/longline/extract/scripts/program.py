"""A page's inline scripts as one program, of which only the parts that may give an address are folded."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from longline.extract.scripts.folding import Folder
from longline.extract.scripts.memory import Effects, Memory, OutOfBudgetError
from longline.extract.scripts.values import Function, Object, Unknown, Value, as_text
from longline.urls import origin_of

MAX_SCRIPT = 60_000  # characters: a longer script is a library or an application's state
MAX_SCRIPTS = 200  # a page's others are not read
MAX_SEARCHES = 300  # names whose definitions are looked for

_DATA = re.compile(r"\s*(?:[{\[]|<(?!!--)|$)")  # JSON and templates stand in script elements too
# Each pattern opens with a literal, which makes a search many times faster.
_SIGNS = [
    re.compile(pattern)
    for pattern in (
        r"createPageHTML",
        r"\.(?:pdf|PDF|ofd|docx?|xlsx?|pptx?|wps)\\?['\"`?#&|]",
        r"=\s*\[\s*\{(?=[^{}]{0,600}(?:[dD]ate|[tT]ime))[^{}]{0,600}(?:[tT]itle|[nN]ame)",
    )
]
_WRITES_ANCHOR = re.compile(r"<(?:[aA]\s|option|(?:li|tr)\s[^<>]{0,200}onclick)")
_PAGER_PLUGIN = re.compile(
    r"(?:ag(?:e|er|ing|ination|inator)|age\.render|ageHtml)\s*\((?:[^(){}]{0,60},)?\s*\{"
)
_BUILT_IN = frozenset(
    "window document location this self top parent history event navigator console Math JSON Date Array Object"
    " String Number parseInt encodeURI encodeURIComponent setTimeout alert confirm $ jQuery".split()
)


class Program:
    """The scripts of a page. `on_load` is what they would do as the page loads."""

    def __init__(self, scripts: list[str], url: str) -> None:
        self._unread = [each for each in scripts if len(each) <= MAX_SCRIPT and not _DATA.match(each)][
            :MAX_SCRIPTS
        ]
        self._url = url
        self._searched: set[str] = set()
        self._memory = Memory()
        self._folder = Folder(self._memory, self._outside)
        self.on_load = self._memory.effects
        for script in [each for each in self._unread if _may_give_address(each)]:
            with suppress(OutOfBudgetError):
                self._read(script)

    def may_navigate(self, name: str) -> bool:
        """Return whether a script that defines a name also goes to some address."""
        if name not in self._memory.globals and name not in self._searched:
            with suppress(OutOfBudgetError):
                self._define(name, only_to_navigate=True)
        return name in self._memory.globals

    def on_event(self, handler: str, element: Object) -> Effects:
        """Return what an element's event handler would do."""
        with self._trial() as effects:
            self._folder.fold_handler(handler, element)
        return effects

    def addresses_from(self, function: Function, arguments: list[Value], this: Object) -> list[str]:
        """Return the addresses that a call would go to, and the one that it may return."""
        with self._trial() as effects:
            effects.opened.append(as_text(self._folder.call(function, arguments, this)))
        return effects.opened

    @contextmanager
    def _trial(self) -> Iterator[Effects]:
        """Gather effects apart from those of loading, and leave the page's variables as they were."""
        self._memory.effects = Effects()
        with suppress(OutOfBudgetError), self._memory.undoing():
            yield self._memory.effects
        self._memory.effects = self.on_load

    def _read(self, script: str) -> None:
        if script not in self._unread:
            return
        self._unread.remove(script)
        effects, self._memory.effects = self._memory.effects, self.on_load
        try:
            with self._memory.keeping():
                self._folder.fold_script(script)
        finally:
            self._memory.effects = effects

    def _define(self, name: str, only_to_navigate: bool = False) -> None:
        """Fold the script that defines a name, if there is one."""
        if name in _BUILT_IN or name in self._searched or len(self._searched) >= MAX_SEARCHES:
            return
        self._memory.spend(len(self._unread))
        script = next((each for each in self._unread if _defines(each, name)), None)
        if script is None:
            self._searched.add(name)
        elif not only_to_navigate or "location" in script or "open(" in script:
            self._read(script)

    def _outside(self, name: str) -> Value:
        if name.startswith("location."):
            address, mark, query = self._url.partition("?")
            origin = origin_of(address) if address.startswith("http") else ""
            parts = {
                "href": self._url,
                "origin": origin,
                "pathname": address.removeprefix(origin),
                "search": mark + query,
            }
            return parts.get(name.removeprefix("location."), Unknown(name))
        if "." not in name and len(name) > 1:  # single letters are every minified script's own
            self._define(name)
        return self._memory.globals.get(name, Unknown(name))


def _may_give_address(script: str) -> bool:
    return bool(
        _WRITES_ANCHOR.search(script)
        or _PAGER_PLUGIN.search(script)
        or any(sign.search(script) for sign in _SIGNS)
    )


def _defines(script: str, name: str) -> bool:
    forms = (
        f"function {name}(",
        f"function {name} (",
        f"{name} = ",
        f" {name}=",
        f",{name}=",
        f"window.{name}=",
    )
    return name in script and any(form in script for form in forms)
