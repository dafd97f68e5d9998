"""Finding a login form, and filling it in as a person would."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from dataclasses import fields as fields_of

from selectolax.lexbor import LexborNode

from longline.errors import LoginError
from longline.extract.forms import Form, forms_in, is_shown, name_of, type_of
from longline.messages import Message
from longline.model import Request, Response

_UNTYPED = frozenset("hidden submit image button reset checkbox radio file select".split())
_USER = re.compile(r"user_?(?:name|id)?|account|login|e?mail|用户名?|[账帐]号", re.IGNORECASE)
_PASSWORD = re.compile(r"pass(?:word|wd)?|pwd|密码", re.IGNORECASE)
_NOT_USER = re.compile(rf"{_PASSWORD.pattern}|captcha|yzm|(?:v|verify|check)_?code", re.IGNORECASE)


def _is_typed_in(control: LexborNode) -> bool:
    return type_of(control) not in _UNTYPED and bool(name_of(control))


def _may_be_for_user(control: LexborNode) -> bool:
    """Return whether a control may take the user name: it is no honeypot, CAPTCHA or password hint."""
    return _is_typed_in(control) and is_shown(control) and not _NOT_USER.search(name_of(control))


@dataclass(slots=True)
class LoginForm(Form):
    """A form that may take a user name and a password."""

    @property
    def typed_in(self) -> list[LexborNode]:
        """The named controls into which a person types."""
        return list(filter(_is_typed_in, self.controls))

    @property
    def passwords(self) -> list[LexborNode]:
        return [each for each in self.typed_in if type_of(each) == "password"]

    def fit(self, fields: Mapping[str, str]) -> tuple[bool, int, bool]:
        """Return a sort key for how well the form fits `fields`. One with two passwords is for signing up."""
        named = sum(self._named(key) is not None for key in fields)
        return len(self.passwords) == 1, named, bool(self.passwords)

    def _around_password(self) -> tuple[list[LexborNode], list[LexborNode]]:
        """Return the controls before the password, and those after it.

        Their order matters because a form around the whole page has the site's search box and its button too.
        """
        at = next((at for at, each in enumerate(self.controls) if type_of(each) == "password"), 0)
        return self.controls[:at], [each for each in self.controls[at:] if type_of(each) != "password"]

    def _named(self, key: str) -> LexborNode | None:
        """Return the control whose name or id is `key`, in any case."""

        def spellings(control: LexborNode) -> tuple[str, str]:
            return name_of(control).lower(), (control.attributes.get("id") or "").lower()

        return next(
            (each for each in self.controls if name_of(each) and key.lower() in spellings(each)), None
        )

    def as_named(self, fields: Mapping[str, str]) -> dict[str, str]:
        """Return `fields` under the form's own names. `user` and `password` match whatever it calls them."""

        def control_for(key: str) -> LexborNode | None:
            if control := self._named(key):
                return control
            before, after = self._around_password()
            texts = [each for each in before if _may_be_for_user(each)] or list(
                filter(_is_typed_in, before + after)
            )
            # The last before the password, unless another is named for it.
            texts = [each for each in texts if _USER.search(name_of(each))] or texts[::-1]
            meant = self.passwords if _PASSWORD.fullmatch(key) else texts if _USER.fullmatch(key) else []
            return next(iter(meant), None)

        return {
            name_of(found) if (found := control_for(key)) else key: value for key, value in fields.items()
        }

    def filled_in(self, fields: Mapping[str, str]) -> Request:
        """Return the request that submits the form with `fields` filled in."""
        before, after = self._around_password()
        pressed = next((each for each in [*after, *before] if type_of(each) in ("submit", "image")), None)
        if request := self.request(self.as_named(fields), pressed):
            return request
        raise LoginError(
            Message(
                "login-form-sent-by-script",
                "its form is sent by a script, which needs a plugin or a session of your own in `cookies`",
            )
        )


def login_forms_in(page: Response) -> list[LoginForm]:
    return [LoginForm(*(getattr(form, each.name) for each in fields_of(Form))) for form in forms_in(page)]


def best_form(page: Response, fields: Mapping[str, str]) -> LoginForm | None:
    """Return the page's form that fits `fields` best, or None if none fits at all."""
    form = max(login_forms_in(page), key=lambda each: each.fit(fields), default=None)
    return form if form and any(form.fit(fields)) else None
