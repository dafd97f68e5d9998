"""Secrets: `${NAME}` in a setting is taken from the environment, or else from the home's secrets.toml."""

import os
import re
import tomllib
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from longline.errors import SettingsError
from longline.logs import hide_in_logs
from longline.messages import Message
from longline.settings import files
from longline.system.privacy import command_to_make_private, is_open_to_others

REFERENCE = re.compile(r"\$\{(\w+)\}")


def read_private(path: Path) -> str:
    """Read a file that holds secrets. Raise SettingsError if it is missing, or other users can open it."""
    if not path.is_file():
        raise SettingsError(Message("secrets-file-missing", "{path}: no such file", path=path))
    if is_open_to_others(path):
        raise SettingsError(
            Message(
                "secrets-file-open",
                "{path}: other users can open it; run: {command}",
                path=path,
                command=command_to_make_private(path),
            )
        )
    return files.read_text(path)


class Secrets:
    """A home's secrets, from the environment and from secrets.toml."""

    def __init__(self, home: Path) -> None:
        self.path = home / "secrets.toml"

    def fill(self, written: str, escape: Callable[[str], str] = str) -> str:
        """Replace each ${NAME} with its escaped value. Raise SettingsError if one is not set."""
        return REFERENCE.sub(lambda found: escape(self._value(found[1])), written)

    def names(self) -> list[str]:
        """Return the names in secrets.toml."""
        return list(self._stored())

    def _value(self, name: str) -> str:
        # An empty value is a mistake, and sending it would count as a failed login.
        if value := os.environ.get(name) or self._stored().get(name):
            hide_in_logs([value])
            return value
        raise SettingsError(
            Message(
                "secret-not-set",
                "{name} is set neither in the environment nor in {path}",
                name=name,
                path=self.path,
            )
        )

    def _stored(self) -> dict[str, str]:
        if not self.path.exists():
            return {}
        try:
            table = tomllib.loads(read_private(self.path))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            # The parser's own words may quote a secret.
            if where := re.search(r"line (\d+)", str(error)):
                problem = Message(
                    "secrets-line-malformed",
                    "{path}: line {line} is not of the form NAME = 'value'",
                    path=self.path,
                    line=where[1],
                )
            else:
                problem = Message(
                    "secrets-file-malformed", "{path}: it is not of the form NAME = 'value'", path=self.path
                )
            raise SettingsError(problem) from None
        if unquoted := [name for name, value in table.items() if not isinstance(value, str)]:
            raise SettingsError(
                Message(
                    "secret-unquoted",
                    "{path}: put the value of {name} in 'quotes'",
                    path=self.path,
                    name=unquoted[0],
                )
            )
        return table

    def store(self, values: Mapping[str, str], forget: Collection[str] = ()) -> None:
        """Add `values` to secrets.toml and delete the names in `forget`, keeping its comments."""
        import tomlkit

        self._stored()  # raises if the file is malformed, without quoting a secret
        document = tomlkit.parse(read_private(self.path) if self.path.exists() else "")
        document.update(values)
        for name in forget:
            del document[name]
        with files.atomic_write(self.path, mode=0o600) as file:
            file.write(document.as_string().encode())
