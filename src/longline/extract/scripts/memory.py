"""What folding remembers: its variables, the effects so far, and the work that is left."""

from collections.abc import Iterator
from contextlib import contextmanager

from longline.extract.scripts.effects import Effects
from longline.extract.scripts.library import MAX_STRING
from longline.extract.scripts.values import UNKNOWN, Object, Value

MAX_STEPS = 300_000  # for a whole page: under a second, and enough for 2,000 clickable rows
CHARACTERS_PER_STEP = (
    100  # handling text counts as work too, which bounds a page's strings at 30 million characters
)


class OutOfBudgetError(Exception):
    """Folding has done as much work as it may."""


class Memory:
    """The state that all of a page's scripts share."""

    def __init__(self) -> None:
        self.globals: Object = {}
        self.effects = Effects()
        self.steps = 0
        self._overwritten: list[tuple[Object, str, Value]] = []

    def spend(self, steps: int = 1) -> None:
        """Count work, and raise OutOfBudgetError once there has been too much."""
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise OutOfBudgetError

    def paid_for(self, value: Value) -> Value:
        """Count the work of handling a value, and return it unless it is too long to keep."""
        if isinstance(value, str):
            self.spend(len(value) // CHARACTERS_PER_STEP)
            return value if len(value) <= MAX_STRING else UNKNOWN
        return value

    def store(self, owner: Object, name: str, value: Value) -> None:
        """Set a variable or a property, in a way that can be undone."""
        self._overwritten.append((owner, name, owner.get(name, UNKNOWN)))
        owner[name] = value

    @contextmanager
    def undoing(self) -> Iterator[list[tuple[Object, str]]]:
        """Undo on leaving whatever is stored inside, and list then the places that had been changed."""
        start = len(self._overwritten)
        changed: list[tuple[Object, str]] = []
        try:
            yield changed
        finally:
            while len(self._overwritten) > start:
                owner, name, value = self._overwritten.pop()
                owner[name] = value
                changed.append((owner, name))

    @contextmanager
    def keeping(self) -> Iterator[None]:
        """Keep whatever is stored inside, even if what is stored around it is undone."""
        start = len(self._overwritten)
        try:
            yield
        finally:
            del self._overwritten[start:]
