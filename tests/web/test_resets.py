"""An account can be changed from a page that is out of date, and a new password ends its tokens."""

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.support.serving import PASSWORD, Tab

ACCOUNTS = "/admin/accounts"


def form_of(admin, name):
    """Return what a browser would send for this user, with nothing changed."""
    forms = LexborHTMLParser(admin.get(ACCOUNTS).text).css("main details form")
    [form] = (each for each in forms if each.css_first("[name=name]").attributes["value"] == name)
    role = form.css_first("option[selected]") or form.css_first("option")
    return {
        **{node.attributes["name"]: node.attributes["value"] for node in form.css("[type=hidden]")},
        "topics": [node.attributes["value"] for node in form.css("[checked]")],
        "role": role.attributes["value"],
        "action": "change",
    }


def test_an_old_page_changes_only_what_was_changed_on_it(harbour, admin):
    for name in "abcde":
        harbour.write(name=name)
    harbour.accounts.add("li", PASSWORD, is_admin=True, topics=["a", "b"])
    old = form_of(admin, "li")
    admin.post(ACCOUNTS, data=old | {"role": "reader", "topics": ["b", "c"]})
    admin.post(ACCOUNTS, data=old | {"password": "high water"})
    li = harbour.accounts.verify("li", "high water", "here")
    assert (li.is_admin, li.topics) == (False, ["b", "c"])
    admin.delete("/api/topics/e").raise_for_status()
    admin.post(ACCOUNTS, data=old | {"topics": ["a", "d", "e"]})
    assert harbour.accounts.users()[1].topics == ["c", "d"]


@pytest.mark.parametrize("way", ["console", "api", "command"])
def test_a_reset_ends_tokens_and_the_lockout(harbour, console, admin, way):
    def sign_in(password):
        return Tab(console).post("/sign-in", data={"name": "li", "password": password}).status_code

    harbour.accounts.add("li", PASSWORD)
    program = Tab(console, headers={"Authorization": f"Bearer {harbour.accounts.new_token('li', '')}"})
    assert [*map(sign_in, "abcdef")][-1] == 429 and program.get("/api/tokens").is_success
    if way == "console":
        admin.post(ACCOUNTS, data=form_of(admin, "li") | {"password": "high water"})
    elif way == "api":
        admin.patch("/api/users/li", json={"password": "high water"})
    else:
        with harbour.start("user", "reset", "li") as process:
            process.communicate("high water\n")
    assert (sign_in("high water"), program.get("/api/tokens").status_code) == (200, 401)
