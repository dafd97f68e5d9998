"""A page's inline scripts as one program, of which only the parts that may give an address are folded."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property

from longline.extract.scripts.effects import Effects
from longline.extract.scripts.folding import Folder
from longline.extract.scripts.memory import Memory, OutOfBudgetError
from longline.extract.scripts.values import Function, Object, Unknown, Value, as_text
from longline.urls import origin_of

MAX_SCRIPT = 60_000  # characters: a longer script is a library or an application's state
MAX_SMALL_SCRIPT = (
    4000  # characters: a longer one is parsed only on strong signs, since that takes milliseconds
)
FUNCTION_REACH = 1000  # characters after a function's name within which it is expected to navigate
MAX_SCRIPTS = 200  # a page's others are not read
MAX_SEARCHES = 300  # names whose definitions are looked for

_DATA = re.compile(r"\s*(?:[{\[]|<(?!!--)|$)")  # JSON and templates stand in script elements too
# Each of these opens with a literal, which makes a search many times faster.
_NAMES_FILE = re.compile(r"\.(?:pdf|PDF|ofd|docx?|xlsx?|pptx?|wps)\\?['\"`?#&|]")
_DATED_RECORDS = re.compile(
    r"\[\s*\{(?!\\)(?=[^{}]{0,600}(?:19|20)\d\d[-/.年]\d)[^{}]{0,600}(?:[tT]itle|[nN]ame)"
)
_WRITES_LINK = re.compile(r"<(?:[aA]\s(?!href=.#\$)|option|(?:li|tr)\s[^<>]{0,200}onclick)")
_INSERTS_MARKUP = re.compile(
    r"\.(?:write|html\(|\w*erHTML|append|prepend|after|before|insertAdj|replaceWith)"
)
_PAGING = re.compile(
    r"ag(?<=[pP]ag)(?:inat|ing\(|er\(|e\.render|e_?(?:[cC]ount|[sS]ize)|e(?<=[lt]Page)|es\s*:\s*\d)"
)
_SETS_OPTIONS = re.compile(r"ag(?<=[pP]ag)[\w.]{0,20}\((?:[^(){}]{0,60},)?\s*\{")
_ASSIGNED = re.compile(r"\s*=(?![=>])(?!\s*window\.)")
_NAVIGATES = re.compile(r"location(?:\.href|\.search)?\s*=(?!=)|location\.(?:assign|replace)|open\s*\(")
_BUILT_IN = frozenset(
    "window document location this self top parent history event navigator console Math JSON Date Array Object"
    " String Number parseInt encodeURI encodeURIComponent setTimeout alert confirm $ jQuery".split()
)


class Program:
    """The scripts of a page. `on_load` is what they would do as the page loads."""

    def __init__(self, scripts: list[str], url: str) -> None:
        self._scripts = [each for each in scripts if len(each) <= MAX_SCRIPT and not _DATA.match(each)][
            :MAX_SCRIPTS
        ]
        self._unread = list(self._scripts)
        self._url = url
        self._searched: set[str] = set()
        self._navigates: dict[str, bool] = {}
        self._memory = Memory()
        self._folder = Folder(self._memory, self._outside)
        self.on_load = self._memory.effects
        for script in [each for each in self._unread if _may_give_address(each)]:
            with suppress(OutOfBudgetError):
                self._read(script)

    def may_navigate(self, name: str) -> bool:
        """Return whether the page defines a function of this name that seems to go to some address."""
        if name not in self._navigates and name not in _BUILT_IN and len(self._navigates) < MAX_SEARCHES:
            self._navigates[name] = any(_navigates(each, name) for each in self._navigating if name in each)
        return self._navigates.get(name, False)

    @cached_property
    def _navigating(self) -> list[str]:
        return [each for each in self._scripts if "location" in each or "open(" in each]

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

    def _define(self, name: str) -> None:
        """Fold the script that defines a name, if there is one."""
        if name in _BUILT_IN or name in self._searched or len(self._searched) >= MAX_SEARCHES:
            return
        self._searched.add(name)
        is_loading = self._memory.effects is self.on_load
        for script in self._unread:
            if (len(script) <= MAX_SMALL_SCRIPT or not is_loading) and _definition(script, name) is not None:
                self._read(script)
                return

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
        if "." not in name and len(name) > 1:  # single letters are found in every script
            self._define(name)
        return self._memory.globals.get(name, Unknown(name))


def _may_give_address(script: str) -> bool:
    if "createPageHTML" in script or _NAMES_FILE.search(script) or _DATED_RECORDS.search(script):
        return True
    if _WRITES_LINK.search(script) and _INSERTS_MARKUP.search(script):
        return len(script) <= MAX_SMALL_SCRIPT or "document.write" in script or bool(_PAGING.search(script))
    return bool(_PAGING.search(script) and _SETS_OPTIONS.search(script))


def _definition(script: str, name: str) -> int | None:
    """Return where a script declares a function of this name or assigns to it, if it does."""
    at = -1
    while (at := script.find(name, at + 1)) >= 0:
        before, after = script[max(0, at - 9) : at], script[at + len(name) : at + len(name) + 40]
        if before == "function " and after.lstrip().startswith("("):
            return at
        if _ASSIGNED.match(after) and (before[-1:] in " \t\n,;" or before.endswith("window.")):
            return at
    return None


def _navigates(script: str, name: str) -> bool:
    if (at := _definition(script, name)) is None:
        return False
    body = script[at : at + FUNCTION_REACH] if len(script) > MAX_SMALL_SCRIPT else script
    return bool(_NAVIGATES.search(body))
