"""The built-in login: find the form with the password, and send it."""

from longline.errors import LoginError
from longline.extract.forms import name_of
from longline.fetch.login.clues import human_check_in
from longline.fetch.login.forms import best_form
from longline.messages import Message
from longline.model import Response
from longline.plugins import SignIn, hook
from longline.settings.topic import TopicSettings

USE_OWN_SESSION = Message(
    "login-use-own-session",
    "sign in with a browser, export its cookies.txt, and name that file in the login's `cookies`",
)


class FormLogin:
    """The plugin `form-login`."""

    def __init__(self, topic: TopicSettings) -> None:
        pass

    @hook(trylast=True)
    async def log_in(self, session: SignIn) -> Response:
        page = await session.get(session.url)
        form = best_form(page, session.fields)
        if form is None:
            raise LoginError(_no_form(page.status))
        given, names = form.as_named(session.fields), list(map(name_of, form.typed_in))
        session.note(Message("login-form-found", "found the form with {names}", names=names))
        if human_check := human_check_in(form, given):
            raise LoginError(
                Message(
                    "login-form-asks-for",
                    "its form asks for {check}; {remedy}",
                    check=human_check,
                    remedy=USE_OWN_SESSION,
                )
            )
        if form.passwords and name_of(form.passwords[0]) not in given:
            raise LoginError(
                Message(
                    "login-password-not-given",
                    "`fields` has no value for the form's password; the form has {names}",
                    names=names,
                )
            )
        return await session.submit(page, session.fields)


def _no_form(status: int) -> Message:
    if status >= 400:
        return Message(
            "login-page-error",
            "the login page has no form for a password; it answers {status}",
            status=status,
        )
    return Message(
        "login-page-without-form",
        "the login page has no form for a password; if a script builds it, {remedy}",
        remedy=USE_OWN_SESSION,
    )
