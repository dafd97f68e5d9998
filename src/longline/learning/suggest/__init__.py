"""Suggestions for a topic's keywords, seeds and categories. None takes effect until the owner accepts it."""

from dataclasses import dataclass

from longline.messages import Message


@dataclass(frozen=True, slots=True)
class Suggestion:
    """A keyword, seed or category that the owner may want to add, and why."""

    value: str  # as it would stand in the topic's file
    reason: Message


@dataclass(frozen=True, slots=True)
class CategorySuggestion(Suggestion):
    """A category that the owner may want to add. Its `value` is its name."""

    words: list[str]  # besides the name, which counts as one of them
    count: int  # the results that it would have, with copies folded
    is_exact: bool  # False if the topic is so large that the count comes from a sample
    examples: list[str]  # titles


def rejection_of_category(name: str) -> str:
    """Return the value under which a rejected category is stored, apart from a keyword of that spelling."""
    return f"category:{name}"
