"""Changes a settings file by program. What is not changed stays as it was written, comments and all."""

import pathlib
import re
import threading
import tomllib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import zip_longest
from secrets import token_hex
from typing import Any, Generic

import tomlkit
from tomlkit.items import AoT, Array, InlineTable

from longline.errors import SettingsError
from longline.messages import Message
from longline.settings import files
from longline.settings.home import NEW_FILE, Home, HomeSettings
from longline.settings.masking import KeyPath, holds_secret, is_address, masked, to_store, unmasked
from longline.settings.secrets import Secrets
from longline.settings.section import plain_key
from longline.settings.topic import TopicSettings
from longline.system.busy_files import delete_file

ENTRY_LISTS = ("logins", "rules", "lists", "databases", "subscriptions")  # of a topic
_ALL_ENTRY_LISTS = (*ENTRY_LISTS, "channels")
MAX_ONE_LINE_LIST = 80  # characters; a longer new list gets a line for each entry

_SAVED_SECRET_NAME = re.compile(rb"SAVED_[0-9A-F]{8}")  # the names of secrets that were typed in
# The owner chooses the keys of these tables, so they are matched letter for letter.
_FREE_KEY_TABLES = ("categories", "ca_files", "fields", "headers")
# A deleted entry is first left with only this key, and then cut out of the text.
_EMPTIED = "emptied_by_longline"
_EMPTIED_ENTRY = re.compile(
    rf"^[ \t]*\[\[.*\]\].*\n((?:[ \t\r]*(?:#.*)?\n)*)[ \t]*{_EMPTIED} = true\r?\n", re.MULTILINE
)
_ORIGIN = Message("settings-from-edit", "settings")  # what an error names in place of a file
_editing = threading.RLock()

# A JSON merge patch: None removes a key. A list of entries may also be patched by position, as {"0": {…}}.
Patch = Mapping[str, Any]


class _SettingsFile(ABC, Generic[files.S]):
    """A settings file, to show or patch. Typed secrets go to secrets.toml."""

    def __init__(self, home: Home, path: pathlib.Path) -> None:
        self._home = home
        self.path = path

    @abstractmethod
    def settings(self) -> files.S:
        """Return the settings as the file has them now, or raise SettingsError."""

    @property
    def version(self) -> str:
        """A token that changes whenever the file does."""
        if not self.path.exists():
            return "none"
        status = self.path.stat()
        return f"{status.st_mtime_ns}-{status.st_size}"

    def shown(self) -> dict[str, Any]:
        """Return the settings that the file sets, with their secrets masked."""
        table: dict[str, Any] = masked(self.settings().model_dump(mode="json", exclude_unset=True))
        return table

    def draft(self, patch: Patch) -> files.S:
        """Return the settings as a patch would leave them, without writing anything."""
        return self._edit(patch).settings

    def text_with(self, patch: Patch) -> str:
        """Return the file's text as a patch that has no secrets would leave it, without writing anything."""
        return self._edit(patch).text

    def change(self, patch: Patch, version: str | None = None) -> None:
        """Apply a patch. Raise SettingsError, and change nothing, if it is invalid or `version` is stale."""
        with _editing:
            self.settings()
            if version not in (None, self.version):
                raise SettingsError(
                    Message(
                        "settings-changed-elsewhere",
                        "the settings were changed elsewhere meanwhile; look them over, and save again",
                    )
                )
            self._write(self._edit(patch))

    def _edit(self, patch: Patch) -> "_Edit[files.S]":
        kind = type(self.settings())
        return _Edit(kind, files.read_text(self.path) if self.path.exists() else "", patch)

    def _write(self, edit: "_Edit[files.S]") -> None:
        self._home.make_folder()
        before = _saved_secrets_in([self.path])
        if edit.secrets:
            Secrets(self._home.path).store(edit.secrets)
        is_private = holds_secret(edit.settings.model_dump(mode="json", exclude_unset=True))
        with files.atomic_write(self.path, 0o600 if is_private else 0o666) as file:
            file.write(edit.text.encode())
        self._forget_if_unused(before)

    def _forget_if_unused(self, names: set[str]) -> None:
        """Delete those of the saved secrets that neither the home's file nor one in the topics' folder mentions.

        A copy of a topic may use them too, even one whose file has been renamed to set it aside.
        """
        users = [self._home.settings_path, *(self._home.path / "topics").glob("*")]
        secrets, names = Secrets(self._home.path), names - _saved_secrets_in(users)
        with suppress(SettingsError):  # it is not ours to read; a login will say so
            if unused := names.intersection(secrets.names()):
                secrets.store({}, forget=unused)


class HomeFile(_SettingsFile[HomeSettings]):
    """The home's longline.toml, which need not exist yet."""

    def __init__(self, home: Home) -> None:
        super().__init__(home, home.settings_path)

    def settings(self) -> HomeSettings:
        return self._home.settings()


class TopicFile(_SettingsFile[TopicSettings]):
    """One topic's settings file, which can also be created and deleted."""

    def __init__(self, home: Home, name: str) -> None:
        super().__init__(home, home.topic_path(name))
        self._name = name

    def settings(self) -> TopicSettings:
        return self._home.topic(self._name)

    def create(self, patch: Patch, text: str = NEW_FILE) -> None:
        """Write a new topic's file from `text` with a patch applied."""
        with _editing:
            self._home.check_name_is_free(self._name)
            self._write(_Edit(TopicSettings, text, patch))

    def delete(self) -> None:
        """Delete the file, and the saved secrets that only it used."""
        with _editing:
            before = _saved_secrets_in([self.path])
            if self._home.has_topic(self._name):
                delete_file(self.path)
            self._forget_if_unused(before)


def _saved_secrets_in(paths: Iterable[pathlib.Path]) -> set[str]:
    texts = b"\n".join(path.read_bytes() for path in paths if path.is_file())
    # The names are ASCII, so the bytes can be searched in any encoding once UTF-16's zeros are gone.
    return {name.decode() for name in _SAVED_SECRET_NAME.findall(texts.replace(b"\0", b""))}


class _Edit(Generic[files.S]):
    """A patch applied to a file's text: the new text, its validated settings, and the secrets to save."""

    def __init__(self, kind: type[files.S], text: str, patch: Patch) -> None:
        self._kind = kind
        self.secrets: dict[str, str] = {}
        self._before = text
        document = tomlkit.parse(text)
        try:
            self._merge(document, patch, ())
            self.text = _EMPTIED_ENTRY.sub(r"\1", document.as_string())
            # The text is read again, so that what is checked is what will be saved.
            table = tomllib.loads(self.text.encode().decode())
        except (TypeError, ValueError) as error:
            raise SettingsError(
                Message("settings-not-saved", "the settings cannot be saved: {cause}", cause=error)
            ) from None
        self.settings: files.S = files.validate(kind, table, _ORIGIN)
        if _without_emptied(table) != _without_emptied(document.unwrap()):
            raise SettingsError(
                Message(
                    "settings-layout-unsupported",
                    "the file is laid out in a way that this change would upset; edit it by hand",
                )
            )
        if self.secrets:  # so far only the references to them have been checked
            files.validate(kind, _with_secrets(table, self.secrets), _ORIGIN)

    def _save_secret(self, secret: str) -> str:
        """Keep a typed secret for secrets.toml, and return the ${NAME} that stands for it."""
        name = f"SAVED_{token_hex(4).upper()}"
        self.secrets[name] = secret.encode().decode()
        return f"${{{name}}}"

    def _merge(self, table: Any, patch: Patch, path: KeyPath) -> None:
        is_named_by_owner = bool(path) and (path[0] == "plugins" or path[-1] in _FREE_KEY_TABLES)
        for key, value in patch.items():
            written = (
                key if is_named_by_owner else next((each for each in table if plain_key(each) == key), key)
            )
            here, old = (*path, key), table.get(written)
            if value is None:
                table.pop(written, None)
            elif not path and key in _ALL_ENTRY_LISTS and isinstance(value, Mapping | list):
                self._merge_entries(table, written, value, here)
            elif isinstance(value, Mapping):
                if isinstance(old, Mapping):
                    self._merge(old, value, here)
                    continue
                # A [header] below the top would take in the keys after it, if its parent uses dotted keys.
                new = tomlkit.inline_table() if path else tomlkit.table()
                self._merge(new, value, here)
                if new or not value:
                    table[written] = new
            elif isinstance(value, list) and is_address(here) and value != old:
                self._merge(table, {key: " ".join(map(str, value))}, path)
            elif isinstance(value, list):
                _set_list(table, written, value)
            elif (stored := to_store(value, old, here, self._save_secret)) is not old:
                table[written] = _item(stored)

    def _merge_entries(
        self, table: Any, key: str, patch: Mapping[str, Any] | list[Any], path: KeyPath
    ) -> None:
        entries = table[key] if key in table else tomlkit.aot()
        if isinstance(patch, list):
            patch = self._by_position(patch, list(entries), path)
        for position, changes in sorted(patch.items(), key=lambda pair: int(pair[0])):
            if not 0 <= int(position) <= len(entries) or not isinstance(changes, Mapping | None):
                raise ValueError(
                    Message(
                        "settings-no-such-entry",
                        "{key} has no entry {position}, or it is not a table",
                        key=key,
                        position=position,
                    )
                )
            if changes is not None and int(position) < len(entries):
                self._merge(entries[int(position)], changes, (*path, position))
            elif changes is not None:
                entry = tomlkit.table() if isinstance(entries, AoT) else tomlkit.inline_table()
                self._merge(entry, changes, (*path, position))
                entries.append(entry)
        for at in sorted(
            (int(position) for position, changes in patch.items() if changes is None), reverse=True
        ):
            if isinstance(entries, AoT) and at < len(entries):
                # Its last comments are the next table's, so it is emptied here and cut out of the text.
                for each in list(entries[at]):
                    del entries[at][each]
                entries[at][_EMPTIED] = True
            else:
                del entries[at : at + 1]
        if entries and key not in table:
            table[key] = entries

    def _by_position(self, wanted: list[Any], entries: list[Any], path: KeyPath) -> dict[str, Any]:
        """Turn a whole new list of entries into a patch by position, with masked secrets restored."""
        before = files.validate(self._kind, tomllib.loads(self._before), _ORIGIN)
        olds = before.model_dump(mode="json", exclude_unset=True).get(path[0], [])
        return {
            str(at): patch_between(old, unmasked(new, olds, (*path, str(at))))
            for at, (old, new) in enumerate(zip_longest(entries, wanted))
        }


def _with_secrets(value: Any, secrets: Mapping[str, str], path: KeyPath = ()) -> Any:
    """Return a file's table with these secrets in place of the references to them that are whole addresses."""
    if isinstance(value, dict):
        return {key: _with_secrets(each, secrets, (*path, plain_key(key))) for key, each in value.items()}
    if isinstance(value, list):
        return [_with_secrets(each, secrets, (*path, str(at))) for at, each in enumerate(value)]
    return secrets.get(value[2:-1], value) if isinstance(value, str) and is_address(path) else value


def _without_emptied(table: dict[str, Any]) -> dict[str, Any]:
    kept = {
        key: [each for each in value if each != {_EMPTIED: True}] if isinstance(value, list) else value
        for key, value in table.items()
    }
    return _without_blanks(kept)


def _without_blanks(table: dict[str, Any]) -> dict[str, Any]:
    """Drop empty tables and lists, since a table with no keys left may not be written at all."""
    inner = {
        key: _without_blanks(value) if isinstance(value, dict) else value for key, value in table.items()
    }
    return {key: value for key, value in inner.items() if value not in ({}, [])}


def patch_between(old: Any, new: Any) -> Any:
    """Return the patch that turns `old` into `new`."""
    if not (isinstance(old, Mapping) and isinstance(new, Mapping)):
        return new
    return dict.fromkeys(old) | {key: patch_between(old.get(key), value) for key, value in new.items()}


def _item(value: Any) -> Any:
    """Write a text with backslashes in single quotes, where a pattern needs no escaping."""
    is_pattern = isinstance(value, str) and "\\" in value and "'" not in value and value.isprintable()
    return tomlkit.string(value, literal=True) if is_pattern else value


def _set_list(table: Any, key: str, values: list[Any]) -> None:
    """Change a list in place, so that the comments between its entries stay."""
    if not isinstance(array := table.get(key), Array):
        array = tomlkit.array()
        array.extend(map(_item, values))
        table[key] = array.multiline(
            len(str(values)) > MAX_ONE_LINE_LIST and not isinstance(table, InlineTable)
        )
        return
    changes = SequenceMatcher(
        None, list(map(str, array.unwrap())), list(map(str, values)), autojunk=False
    ).get_opcodes()
    for _, start, end, new_start, new_end in reversed([each for each in changes if each[0] != "equal"]):
        news = values[new_start:new_end]
        for at in reversed(range(start + len(news), end)):
            del array[at]
        for at, value in enumerate(news, start):
            if at < end:
                array[at] = _item(value)
            else:
                array.insert(at, _item(value))
