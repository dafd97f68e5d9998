"""What gathering a page has found out, besides the page itself, for its commit to store."""

from dataclasses import dataclass, field
from typing import Any

from longline.messages import Message
from longline.model import Item
from longline.settings.lists import Recipe
from longline.store.explorations import Exploration
from longline.urls import fingerprint


def recipe_id(topic_id: int, recipe: Recipe) -> int:
    """Return the id of a recipe's list, which is the same from whichever page it was learned."""
    is_whole = recipe.url and "://" in recipe.url
    return fingerprint(topic_id, None if is_whole else recipe.page, recipe.url, recipe.body)


@dataclass(frozen=True, slots=True)
class FoundList:
    """A list on a page. It has a recipe, or else the browser has walked it."""

    id: int
    recipe: Recipe | None
    items: list[Item] = field(default_factory=list)
    pages: int = 0
    is_complete: bool = False


@dataclass(frozen=True, slots=True)
class Step:
    """One page of a list that its recipe has fetched."""

    number: int
    items: list[Item]
    following: dict[str, Any] | None  # the next page's stored turn, unless the list ends here
    total: int | None = None


@dataclass(slots=True)
class Findings:
    """The lists and gaps that one fetch of a page has shown."""

    gaps: list[Message] = field(default_factory=list)
    is_retried: bool = False  # the next run may close a gap
    exploration: Exploration | None = None
    lists: list[FoundList] = field(default_factory=list)
    step: Step | None = None
    list_address: str | None = None  # of the list whose recipe fetched it
    is_public: bool = False  # all of it came from public addresses, and without signing in

    @property
    def items(self) -> list[Item]:
        return [item for each in self.lists for item in each.items] + (self.step.items if self.step else [])

    def note(self, gap: Message, is_retried: bool = False) -> None:
        """Add a gap, unless it is there already."""
        self.gaps += [gap] * (gap not in self.gaps)
        self.is_retried |= is_retried
