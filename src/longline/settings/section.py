"""What all settings tables share: forgiving spelling, strict meaning."""

from difflib import get_close_matches
from typing import Any, get_args

from pydantic import BaseModel, ConfigDict, model_validator


def plain_key(key: str) -> str:
    return key.strip().lower().replace("-", "_")


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True, coerce_numbers_to_str=True
    )

    @model_validator(mode="before")
    @classmethod
    def _ignore_letter_case(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        plain: dict[str, Any] = {}
        for key, value in table.items():
            if plain_key(key) in plain:
                raise ValueError(f"{key} is set twice")
            plain[plain_key(key)] = value
        return plain

    @classmethod
    def key_paths(cls) -> list[tuple[str, ...]]:
        """Every key under this table, with the tables that lead to it."""
        paths: list[tuple[str, ...]] = []
        for name, field in cls.model_fields.items():
            paths.append((name,))
            for kind in (field.annotation, *get_args(field.annotation)):
                if isinstance(kind, type) and issubclass(kind, Section):
                    paths += [(name, *path) for path in kind.key_paths()]
        return paths

    @classmethod
    def likely_fix(cls, unknown: tuple[str, ...]) -> str:
        """Advice for a key that does not exist: it is misspelled, misplaced, or neither."""
        paths = cls.key_paths()
        # The owner's own names, as in fields.vessel.css, are in no path.
        table = next(
            unknown[:cut] for cut in range(len(unknown) - 1, -1, -1) if not cut or unknown[:cut] in paths
        )
        siblings = [path[-1] for path in paths if path[:-1] == table]
        if misplaced := next((path for path in paths if path[-1] == unknown[-1]), None):
            home = ".".join(misplaced[:-1])
            return f"move it under [{home}]" if home else "move it above the first [table]"
        if close := get_close_matches(unknown[-1], siblings, n=1):
            return f"did you mean {close[0]}?"
        return f"the keys here are {', '.join(siblings)}"
