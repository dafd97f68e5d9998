"""The console's page for managing accounts and everyone's API tokens."""

from fastapi import APIRouter, Response
from starlette.datastructures import FormData

from longline.accounts.accounts import BOOTSTRAP_ADMIN
from longline.errors import AccountError
from longline.web.access import Admin, PostedForm, text_in, texts_in
from longline.web.rendering import Problem, render
from longline.web.sign_in import sign_in_and_redirect
from longline.web.visitor import Visitor

router = APIRouter()


def _show(visitor: Visitor, problem: Problem = None, sent: FormData | None = None) -> Response:
    accounts = visitor.engine.accounts
    return render(
        visitor,
        "console/accounts.html",
        400 if problem else 200,
        users=accounts.users(),
        tokens=accounts.tokens(),
        topics=dict.fromkeys(visitor.engine.topics(), "")
        | {name: each.title for name, each in visitor.topics().items()},
        sent=sent or FormData(),
        problem=problem,
    )


@router.get("/accounts")
def accounts_page(visitor: Admin) -> Response:
    return _show(visitor)


@router.post("/accounts")
def change(visitor: Admin, form: PostedForm) -> Response:
    """Add, change or remove an account, or revoke a token, as the posted form asks."""
    try:
        return _change(visitor, form)
    except AccountError as error:
        return _show(visitor, error, form)


def _change(visitor: Visitor, form: FormData) -> Response:
    accounts, action = visitor.engine.accounts, text_in(form, "action")
    name, password, role = (text_in(form, key) for key in ("name", "password", "role"))
    # A right to a topic that has been deleted meanwhile would pass to the next of its name.
    topics = [topic for topic in texts_in(form, "topics") if topic in visitor.engine.topics()]
    is_admin = role == "admin"
    if "revoke" in form:
        accounts.revoke(text_in(form, "revoke"))
    elif action == "remove":
        accounts.remove(name)
    elif action == "add":
        user = accounts.add(name, password, is_admin, topics)
        if is_admin and visitor.user == BOOTSTRAP_ADMIN:
            return sign_in_and_redirect(visitor, user, "/admin", done="account_made")
    else:
        # The page may be old, so only what differs from what it showed is changed.
        user = accounts.change(
            name,
            password or None,
            None if role == text_in(form, "role_shown") else is_admin,
            topics,
            text_in(form, "topics_shown").split() if "topics_shown" in form else None,
        )
        if password and visitor.user and visitor.user.name == user.name:
            return sign_in_and_redirect(visitor, user, "/admin/accounts", done="saved")
    return visitor.redirect("/admin/accounts", done="revoked" if "revoke" in form else "saved")
