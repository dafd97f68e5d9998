"""What Longline tells people, as codes with parameters that can be stored, compared and translated.

Write `Message("too-deep", "it lies more than {depth} links from a seed", depth=3)` wherever a reason, warning or
error arises. `make messages` gathers them into the catalogues in this folder.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any, Self

from longline.messages.catalogues import ENGLISH, template_for

_CODE = "$code"  # the key by which a packed message is known
_VERBATIM = "verbatim"
_PLAIN = (str, int, float)
# Between the items of a list, and between whole messages.
_SEPARATORS = {ENGLISH: (", ", "; "), "zh": ("、", "；")}


class Message(str):
    """An English sentence that also knows its code and parameters, and so can be shown in another language.

    It is a `str`, so programs that use the Python API may treat it as one. Slicing or formatting it gives a plain
    string that can no longer be translated; pass it to another message as a parameter instead.
    """

    code: str
    parameters: dict[str, Any]

    def __new__(cls, code: str, template: str, /, **parameters: object) -> Self:
        """Fill `template` as `str.format` does. A parameter may be a message, an exception, or a list of them.

        `code` is stored in users' data, so it stays the same when the wording changes.
        """
        values = {name: _as_parameter(value) for name, value in parameters.items()}
        return cls._made(_filled(template, values, ENGLISH), code, values)

    @classmethod
    def _made(cls, english: str, code: str, parameters: dict[str, Any]) -> Self:
        message = super().__new__(cls, english)
        message.code, message.parameters = code, parameters
        return message

    def __reduce__(self) -> tuple[Any, ...]:
        return self._made, (str(self), self.code, self.parameters)

    @classmethod
    def __get_pydantic_core_schema__(cls, _source: object, _handler: object) -> Any:
        """Have pydantic, and so the HTTP API and its OpenAPI schema, treat a message as a plain string."""
        from pydantic_core import core_schema

        return core_schema.str_schema()

    @staticmethod
    def of(cause: object) -> "Message":
        """Return the message of an exception or a text. Another program's words stay as they are in any language."""
        if isinstance(cause, BaseException) and len(cause.args) == 1 and isinstance(cause.args[0], Message):
            return cause.args[0]
        if isinstance(cause, OSError) and isinstance(cause.strerror, Message):
            return cause.strerror
        if isinstance(cause, Message):
            return cause
        return Message._made(str(cause), _VERBATIM, {"text": str(cause)})

    def in_language(self, language: str, reword: "Reword | None" = None) -> str:
        """Render the message from a language's catalogue. `reword` may change its template, and its parts'."""
        if (language != ENGLISH or reword) and (
            template := template_for(self.code, language, self.parameters)
        ):
            with suppress(KeyError, ValueError):  # stored by a release that gave it other parameters
                return _filled(
                    reword(self, template) if reword else template, self.parameters, language, reword
                )
        return str(self)


Reword = Callable[[Message, str], str]


def plural(code: str, one: str, many: str, /, *, count: int, **parameters: object) -> Message:
    """Make a message whose English depends on whether `count` is 1."""
    return Message(code, one if count == 1 else many, count=count, **parameters)


def about(subject: object, cause: object) -> Message:
    """Make "subject: cause", where the subject is an address, a path or a setting's key."""
    return Message("about", "{subject}: {cause}", subject=subject, cause=Message.of(cause))


def joined(messages: Iterable[Message]) -> Message:
    """Make one message of several, with semicolons between them."""
    return Message("joined", "{messages}", messages=list(messages))


def pack(value: Any) -> Any:
    """Return JSON-ready data in which each message is its code and parameters."""
    if isinstance(value, Message):
        return {_CODE: value.code, **pack(value.parameters)}
    if isinstance(value, Mapping):
        return {key: pack(each) for key, each in value.items()}
    return list(map(pack, value)) if isinstance(value, list | tuple) else value


def unpack(value: Any) -> Any:
    """Undo `pack`. The messages get today's wording."""
    if not isinstance(value, dict):
        return list(map(unpack, value)) if isinstance(value, list) else value
    values = {key: unpack(each) for key, each in value.items() if key != _CODE}
    if (code := value.get(_CODE)) is None:
        return values
    if code == _VERBATIM:
        return Message.of(values["text"])
    with suppress(KeyError, ValueError):  # stored by a release that gave it other parameters
        if template := template_for(code, ENGLISH, values):
            return Message(code, template, **values)
    return Message._made(" ".join(map(str, [code, *values.values()])), code, values)


def _as_parameter(value: object) -> Any:
    if isinstance(value, BaseException):
        return Message.of(value)
    if isinstance(value, list | tuple):
        return list(map(_as_parameter, value))
    return value if isinstance(value, Message) or type(value) in _PLAIN else str(value)


def _filled(template: str, parameters: Mapping[str, Any], language: str, reword: Reword | None = None) -> str:
    return template.format_map(
        {name: _rendered(value, language, reword) for name, value in parameters.items()}
    )


def _rendered(value: Any, language: str, reword: Reword | None) -> object:
    if isinstance(value, list):
        separator = _SEPARATORS[language][any(isinstance(each, Message) for each in value)]
        return separator.join(str(_rendered(each, language, reword)) for each in value)
    return value.in_language(language, reword) if isinstance(value, Message) else value
