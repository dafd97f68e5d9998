"""Builds forms from the settings' types, so that every setting has a field, and reads them back as patches.

A patch holds only what was changed.
"""

import re
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import tomlkit
from starlette.datastructures import FormData

from longline.errors import InvalidSettingsError
from longline.logs import MASK
from longline.messages import Message, joined
from longline.plugins.manager import installed, is_built_in
from longline.settings.editing import ENTRY_LISTS, patch_between
from longline.settings.masking import KeyPath, is_secret, masked, masked_as_typed, may_hold_secret
from longline.settings.section import Section
from longline.settings.topic import TopicSettings
from longline.settings.values import as_duration
from longline.web.access import text_in

BLANK_ROWS = 2  # for new entries, since the form must work without scripts
_UNCHANGED: Any = object()

Kind = Literal[
    "flag",
    "choice",
    "number",
    "duration",
    "text",
    "long",
    "secret",
    "lines",
    "words",
    "groups",
    "toml",
    "group",
    "rows",
    "row",
]
_DURATIONS = re.compile(r".*_(?:interval|every)")
_SEPARATOR = re.compile(r"\s*[,，、;；]\s*")
_USUAL_ROWS = {"logins_fields": ("user", "password")}
_OPTIONAL_TABLES = ("logins_basic", "lists_article")
_LONG_TEXTS = ("databases_query", "lists_body", "lists_article_body")
_REQUEST_PARTS = re.compile(r"lists_(?:article_)?(?:page|url|body|headers|first_page|cursor|first_cursor)")
_SEE_FIELDS = Message("form-see-fields", "nothing was saved: see the marked fields")


@dataclass(slots=True)
class Field:
    """A node of a settings form: one control, or a group or rows of them."""

    kind: Kind
    path: KeyPath  # in the settings
    name: str  # in the form
    phrase: str  # the key of its label
    text: str = ""  # what the control shows; for a row, its key
    default: str = ""
    choices: Sequence[str] = ()
    children: list["Field"] = field(default_factory=list)
    old: Any = None
    is_optional: bool = False  # a table that is dropped once it is emptied
    error: Message | None = None
    is_withheld: bool = False  # a secret was typed into it, and is not sent back
    saved_elsewhere: str | None = None  # what someone else has saved in it since the form was opened

    @property
    def shapes_request(self) -> bool:
        """Whether a preview sends this field's text to a site, and so must wait until it is whole."""
        return _REQUEST_PARTS.fullmatch(self.phrase) is not None

    def walk(self) -> Iterator["Field"]:
        """Yield this field and all that are under it."""
        yield self
        for child in self.children:
            yield from child.walk()

    def patch_from(self, form: FormData) -> dict[str, Any]:
        """Return the merge patch that a posted form makes. Call it on the form's root.

        It raises InvalidSettingsError if a field cannot be read.
        """
        patch = self._parse(form)
        if any(each.error for each in self.walk()):
            raise InvalidSettingsError(_SEE_FIELDS, {})
        patch = {} if patch is _UNCHANGED else patch
        return {self.path[0]: {self.path[1]: patch}} if self.path else patch

    def _parse(self, form: FormData) -> Any:
        """Return this field's part of the patch. The field then shows what was posted, less any secrets."""
        if self.kind == "rows":
            return self._parse_rows(form)
        if self.kind == "group":
            return self._parse_group(form)
        sent = text_in(form, self.name).replace("\r\n", "\n")
        shown, self.text = self.text, sent if self.kind == "secret" else sent.strip()
        if self.text == shown.replace("\r\n", "\n").strip():
            return _UNCHANGED
        value = self._value()
        self._withhold_secrets(shown)
        return value

    def _withhold_secrets(self, shown: str) -> None:
        """Take typed secrets out of the text, which goes back in the page if the form is refused."""
        typed = self.text
        if self.kind == "toml" and self.error:
            self.text = shown if may_hold_secret(typed) else typed
        elif self.kind == "toml":
            options = tomllib.loads(typed)
            safe = masked(options, self.path[:-1])
            self.text = typed if safe == options else tomlkit.dumps(safe)
        else:
            self.text = masked_as_typed(typed, self.path)
        self.is_withheld = self.text != typed
        if self.is_withheld and self.text == MASK and not shown:
            self.text = ""  # a mask would say that a secret is saved

    def _parse_group(self, form: FormData) -> Any:
        patch = {
            each.path[-1]: value for each in self.children if (value := each._parse(form)) is not _UNCHANGED
        }
        if patch and self.phrase == "plugin":
            return {**(patch.get("options") or {}), "enabled": bool(self.children[0].text)}
        is_emptied = self.is_optional and not any(each.text or each.is_withheld for each in self.walk())
        return (None if is_emptied else patch) if patch else _UNCHANGED

    def _parse_rows(self, form: FormData) -> Any:
        olds = {row.text: row.old for row in self.children if row.old is not None}
        changes = [change for row in self.children for change in row._parse_row(form)]
        names = [row.text for row in self.children]
        for row in (row for at, row in enumerate(self.children) if row.text and row.text in names[:at]):
            row.error = Message("form-duplicate-row", "another row has this name")
        # A row may take the name that another has just given up.
        patch = {key: None for key, value in changes if value is None}
        patch |= {
            key: patch_between(olds.get(key), value) if key in patch else value
            for key, value in changes
            if value is not None
        }
        return patch or _UNCHANGED

    def _parse_row(self, form: FormData) -> Iterator[tuple[str, Any]]:
        """Yield a row's changes as keys and values. None deletes a key, as when the row is renamed."""
        [value], was = self.children, self.text if self.old is not None else ""
        self.text = key = text_in(form, self.name).strip()
        is_renamed, depth = bool(was) and key != was, len(self.path)
        for each in self.walk():
            each.path = (*each.path[: depth - 1], key, *each.path[depth:])
            each.text = "" if is_renamed and each is not self else each.text
        parsed = value._parse(form)
        if is_renamed:
            yield was, None
        if key and was != key and parsed == MASK:
            self.error = Message("form-retype-secret", "type the secret again")
        if parsed is not _UNCHANGED and not key and not was:
            self.error = Message("form-row-needs-name", "a name is missing")
        if key and (parsed is not _UNCHANGED or (key != was and value.kind in ("words", "group"))):
            yield key, {"words": [], "group": {}}.get(value.kind) if parsed in (_UNCHANGED, None) else parsed

    def _value(self) -> Any:
        """Convert the field's text to a setting's value. None restores the default."""
        text, lines = self.text, [line.strip() for line in self.text.splitlines() if line.strip()]
        match self.kind:
            case "flag":
                return bool(text)
            case "toml":
                try:
                    return patch_between(self.old, tomllib.loads(text))
                except tomllib.TOMLDecodeError as error:
                    self.error = Message("form-invalid-toml", "not valid TOML: {cause}", cause=error)
                    return _UNCHANGED
            case "lines":
                return lines or None
            case "words":
                return list(filter(None, _SEPARATOR.split(text)))
            case "groups":
                return [list(filter(None, _SEPARATOR.split(line))) for line in lines] or None
            case "number" | "duration":
                plain = re.sub(r",(?=\d{3}\b)", "", unicodedata.normalize("NFKC", text))
                for number in (int, float):
                    with suppress(ValueError):
                        return number(plain)
        return "" if text == '""' else text or None

    def attach_problems(self, problems: Mapping[str, Message]) -> Message:
        """Put each problem beside its field, and return the message to show above the form."""
        unplaced = []
        for key, message in problems.items():
            fitting = [each for each in self.walk() if f"{key}.".startswith(".".join(each.path) + ".")]
            if (found := max(fitting, key=lambda each: len(each.path), default=self)) is self:
                unplaced.append(without_key(key, message))
            else:
                found.error = found._in_its_own_terms(key, without_key(key, message))
        return joined(unplaced) if unplaced else _SEE_FIELDS

    def _in_its_own_terms(self, key: str, problem: Message) -> Message:
        """Reword a problem that speaks of lists and patterns, where the field has only lines of text."""
        if self.kind == "groups" and problem.code == "setting-too-few":
            lines = [line.strip() for line in self.text.splitlines() if line.strip()]
            return Message(
                "form-synonym-alone",
                "“{line}” is only one word; give its synonyms on the same line, with commas between them",
                line=lines[int(key.rpartition(".")[2])],
            )
        if self.phrase == "databases_name":
            return Message(
                "form-database-name", "use up to 64 letters, digits, dots, hyphens and underscores"
            )
        return problem


def without_key(key: str, message: Message) -> Message:
    """Return a setting's problem without the key that it starts with, to show beside its field."""
    if message.code in ("setting-problem", "setting-should"):
        return Message.of(message.parameters["problem"])
    if message.code == "about" and message.parameters["subject"] == key:
        return Message.of(message.parameters["cause"])
    return message


def form_for(shown: Mapping[str, Any], keys: Sequence[str]) -> Field:
    """Build the form for some of a topic's top-level keys. `shown` is its file, with secrets masked."""
    if list(keys) == ["plugins"]:
        return Field("group", (), "", "", children=[_plugins(shown.get("plugins", {}))])
    return Field(
        "group",
        (),
        "",
        "",
        children=[each for each in _section_fields(TopicSettings, shown, (), "", "") if each.path[0] in keys],
    )


def form_for_entry(shown: Mapping[str, Any], key: str, position: int) -> Field:
    """Build the form for one entry of a list such as `logins`. One past the last is a new entry."""
    [kind] = get_args(TopicSettings.model_fields[key].annotation)
    entries: list[dict[str, Any]] = [*shown.get(key, ()), {}]
    path = (key, str(position))
    return Field(
        "group", path, "", key, children=_section_fields(kind, entries[position], path, "", f"{key}_")
    )


def _section_fields(
    section: type[Section], table: Mapping[str, Any], path: KeyPath, name: str, phrase: str
) -> list[Field]:
    return [
        _field(
            each.annotation,
            table.get(key),
            None if each.is_required() else each.default,
            (*path, key),
            name + key,
            phrase + key,
        )
        for key, each in section.model_fields.items()
        if path or key not in (*ENTRY_LISTS, "plugins")
    ]


def _unwrapped(annotation: Any) -> Any:
    """Return a type without `Annotated` and `| None`."""
    if get_origin(annotation) is Annotated:
        return _unwrapped(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return _unwrapped(next(each for each in get_args(annotation) if each is not NoneType))
    return annotation


def _field(annotation: Any, value: Any, default: Any, path: KeyPath, name: str, phrase: str) -> Field:
    """Build the field that suits a setting's type."""
    kind = _unwrapped(annotation)
    if isinstance(kind, type) and issubclass(kind, Section):
        parts = _section_fields(kind, value or {}, path, f"{name}.", f"{phrase}_")
        return Field("group", path, name, phrase, children=parts, is_optional=phrase in _OPTIONAL_TABLES)
    if get_origin(kind) is dict:
        usual = () if value else _USUAL_ROWS.get(phrase, ())
        entries = [
            *(value or {}).items(),
            *((key, None) for key in (*usual, *[""] * (BLANK_ROWS - bool(usual)))),
        ]
        rows = [
            _row(get_args(kind)[1], key, each, path, f"{name}.{at}", phrase)
            for at, (key, each) in enumerate(entries)
        ]
        return Field("rows", path, name, phrase, children=rows)
    if kind is bool:
        return Field("flag", path, name, phrase, "on" if (default if value is None else value) else "")
    if get_origin(kind) is Literal:
        return Field(
            "choice",
            path,
            name,
            phrase,
            value or default or "",
            choices=[*[""] * (default is None), *get_args(kind)],
        )
    if get_origin(kind) is list and not is_secret(path):
        is_nested = get_origin(_unwrapped(get_args(kind)[0])) is list
        text = "\n".join(", ".join(each) if is_nested else each for each in value or ())
        return Field("groups" if is_nested else "lines", path, name, phrase, text)
    if kind in (int, float):
        is_duration = _DURATIONS.fullmatch(path[-1])
        text, usual_text = (
            "" if each is None else as_duration(each) if is_duration else f"{each:.15g}"
            for each in (value, default)
        )
        return Field("duration" if is_duration else "number", path, name, phrase, text, usual_text)
    plain: Kind = "secret" if is_secret(path) else "long" if phrase in _LONG_TEXTS else "text"
    return Field(
        plain, path, name, phrase, '""' if value == "" and default is None else value or "", default or ""
    )


def _row(annotation: Any, key: str, value: Any, path: KeyPath, name: str, phrase: str) -> Field:
    inner = _field(annotation, value, None, (*path, key), f"{name}.value", phrase)
    if inner.kind == "lines":
        inner.kind, inner.text = "words", ", ".join(value or ())
    return Field("row", (*path, key), f"{name}.key", phrase, key, children=[inner], old=value)


def _plugins(chosen: Mapping[str, dict[str, Any]]) -> Field:
    """Build a switch and a TOML box for each plugin, with the built-in ones last."""
    groups = []
    for plugin in sorted(
        {*installed(), *chosen}, key=lambda each: (each in installed() and is_built_in(each), each)
    ):
        options, path, name = dict(chosen.get(plugin, {})), ("plugins", plugin), f"plugins.{plugin}"
        is_on = options.pop("enabled", plugin in chosen or is_built_in(plugin))
        switch = Field("flag", (*path, "enabled"), f"{name}.enabled", "plugin_enabled", "on" * is_on)
        text = Field(
            "toml",
            (*path, "options"),
            f"{name}.options",
            "plugin_options",
            tomlkit.dumps(options),
            old=options,
        )
        groups.append(Field("group", path, name, "plugin", children=[switch, text]))
    return Field("group", ("plugins",), "plugins", "plugins", children=groups)
