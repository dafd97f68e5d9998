"""The pages for signing in and out, and for a user's own password and tokens."""

from typing import Any
from urllib.parse import parse_qs

from fastapi import APIRouter, Response

from longline.accounts.accounts import SESSION_SECONDS, User
from longline.errors import AccountError, ThrottledError
from longline.messages import Message
from longline.web.access import Member, PostedForm, text_in
from longline.web.flashes import leave_flash, take_flash
from longline.web.rendering import Problem, render
from longline.web.visitor import AnyVisitor, Visitor, is_own_path

router = APIRouter()


def sign_in_and_redirect(visitor: Visitor, user: User, path: str, **query: object) -> Response:
    """Start a session for the user, and return a redirect that sets its cookie."""
    return _with_session(visitor, visitor.engine.accounts.new_session(user), visitor.redirect(path, **query))


def _with_session(visitor: Visitor, session: str, response: Response) -> Response:
    is_https = visitor.root_url.startswith("https:")
    response.set_cookie(
        visitor.cookie_name,
        session,
        SESSION_SECONDS,
        path=visitor.base or "/",
        secure=is_https,
        httponly=True,
    )
    return response


def _form(visitor: Visitor, status: int = 200, name: str = "", problem: Problem = None) -> Response:
    has_admin = visitor.engine.accounts.has_admin()
    return render(visitor, "sign_in.html", status, name=name, problem=problem, has_admin=has_admin)


@router.get("/sign-in")
def sign_in_page(visitor: AnyVisitor, token: str = "") -> Response:
    """Show the form, or sign in with the `token` of the link that `serve` printed."""
    if not token:
        return _form(visitor)
    if user := visitor.engine.accounts.user_with_key(token, "link"):
        return sign_in_and_redirect(visitor, user, "/admin")
    return _form(
        visitor, 403, problem=Message("account-link-expired", "this sign-in link is no longer valid")
    )


@router.post("/sign-in")
def sign_in(visitor: AnyVisitor, form: PostedForm, next: str = "") -> Response:
    """Check a name and password, and redirect to `next` if that is a page on this server."""
    name = text_in(form, "name")
    try:
        signed_in = visitor.engine.accounts.sign_in(name, text_in(form, "password"), visitor.client)
    except ThrottledError as error:
        return _form(visitor, 429, name, error)
    if signed_in is None:
        return _form(
            visitor, 403, name, Message("account-wrong-credentials", "the name or the password is wrong")
        )
    user, session = signed_in
    path, _, query = next.partition("?")
    if is_own_path(path) and path != "/sign-in":
        onward = visitor.redirect(path, **parse_qs(query, keep_blank_values=True))
    else:
        onward = visitor.redirect("/admin" if user.is_admin else "/")
    return _with_session(visitor, session, onward)


@router.post("/sign-out")
def sign_out(visitor: Member) -> Response:
    visitor.engine.accounts.end_session(visitor.session)
    response = visitor.redirect("/")
    response.delete_cookie(visitor.cookie_name, path=visitor.base or "/")
    return response


def _account(visitor: Visitor, status: int = 200, **values: Any) -> Response:
    assert visitor.user
    tokens = visitor.engine.accounts.tokens(visitor.user.name)
    return render(
        visitor,
        "account.html",
        status,
        **{"tokens": tokens, "new_token": take_flash(visitor), "sent": {}} | values,
    )


@router.get("/account")
def account(visitor: Member) -> Response:
    """Show the user's own page. Someone who came by the sign-in link is sent to make an account."""
    return _account(visitor) if visitor.user and visitor.user.name else visitor.redirect("/admin/accounts")


@router.post("/account")
def change_account(visitor: Member, form: PostedForm) -> Response:
    """Revoke a token, make one or change the password, as the posted form asks."""
    assert visitor.user
    accounts, name = visitor.engine.accounts, visitor.user.name
    try:
        if "revoke" in form:
            accounts.revoke(text_in(form, "revoke"), name)
            return visitor.redirect("/account", done="revoked")
        if "label" in form:
            leave_flash(visitor, accounts.new_token(name, text_in(form, "label")))
            return visitor.redirect("/account")
        if not accounts.verify(name, text_in(form, "current"), visitor.client):
            raise AccountError(Message("account-wrong-password", "the current password is wrong"))
        return sign_in_and_redirect(
            visitor, accounts.change(name, text_in(form, "password")), "/account", done="saved"
        )
    except (AccountError, ThrottledError) as error:
        return _account(visitor, 400, problem=error, sent=form)
