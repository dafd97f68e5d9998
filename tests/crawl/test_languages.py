"""Sites in several languages, and the pointers to a page that are no links."""

import gzip
from itertools import count

import pytest

from tests.support.sites import Reply, page, redirect


def notices(is_english):
    """A chain of pages, each in the language that its request asks for."""

    def notice(number):
        following = {f"/{number + 1}": "下一篇"} if number < 5 else {}
        return lambda asked: page(f"Gale {number}" if is_english(asked) else f"大风{number}", "…", following)

    return {f"/{number}": notice(number) for number in range(1, 6)}


def titles(harbour):
    return {row["title"][:2] for row in harbour.documents("ports") if row["title"][-1].isdigit()}


@pytest.mark.parametrize(
    ("switch", "answer"),
    [
        ("/switch?id=2", redirect("/", **{"Set-Cookie": "site=en-US; Path=/"})),
        ("/en/", Reply(page("Welcome"), headers={"Set-Cookie": "pll_language=2; Path=/"})),
    ],
)
def test_a_language_link_does_not_turn_the_crawl(harbour, serve, switch, answer):
    front = page("首页", links={switch: "English", "/1": "通告"})
    harbour.run(serve({"/": front, switch: answer, **notices(lambda asked: asked.cookies)}).url)
    assert titles(harbour) == {"大风"}


def test_nor_does_a_choice_that_the_server_keeps_in_its_session(harbour, serve):
    numbers, english = count(), set()

    def front(asked):
        headers = {} if asked.cookies else {"Set-Cookie": f"sid=s{next(numbers)}"}
        return Reply(page("首页", links={"/set?locale=en": "English", "/1": "通告"}), headers=headers)

    def switch(asked):
        english.add(asked.cookies["sid"])
        return redirect("/")

    pages = notices(lambda asked: asked.cookies.get("sid") in english)
    harbour.run(serve({"/": front, "/set?locale=en": switch, **pages}).url)
    assert english and titles(harbour) == {"大风"}


def test_a_seed_may_choose_the_language(harbour, serve):
    switch = redirect("/1", **{"Set-Cookie": "lang=en"})
    site = serve({"/set?lang=en": switch, **notices(lambda asked: asked.cookies)})
    harbour.run(f"{site.url}/set?lang=en")
    assert titles(harbour) == {"Ga"}


@pytest.mark.parametrize(
    "front",
    [
        page("首页", "港口", head='<link rel="alternate" hreflang="en" href="/en/a">'),
        Reply(page(""), headers={"Refresh": "0; url=/en/a"}),
        '<base href="/en/"><meta http-equiv="refresh" content="0; url=a">',
        lambda asked: Reply(
            gzip.compress(f"http://{asked.headers['Host']}/en/a\n".encode()), content_type="application/gzip"
        ),
    ],
    ids=["hreflang", "refresh-header", "refresh-from-base", "packed-list"],
)
def test_a_pointer_that_is_no_link_is_followed(harbour, serve, front):
    harbour.run(serve({"/": front, "/en/a": page("Gale", "Secure the cranes.")}).url)
    assert harbour.found("cranes") == ["/en/a"]


def test_a_file_name_in_encoded_words_is_decoded(harbour, serve):
    named = {"Content-Disposition": 'attachment; filename="=?gb2312?B?tKzG2rHtLnR4dA==?="'}
    harbour.run(
        serve({"/": Reply("远帆 三号泊位", headers=named, content_type="text/plain; charset=utf-8")}).url
    )
    assert [row["title"] for row in harbour.documents("ports")] == ["船期表"]
