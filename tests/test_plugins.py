import hmac
import re
import tomllib
from pathlib import Path

import pytest

from longline.errors import SettingsError
from longline.model import Decision, Link, Outcome
from longline.plugins.hooks import Hooks, hook
from longline.plugins.manager import Plugins, installed, is_built_in
from longline.settings.topic import TopicSettings
from tests.support.plugins import install
from tests.support.sites import Reply, page, redirect

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples/two-step-login"


@pytest.fixture(autouse=True)
def plugins(tmp_path, monkeypatch):
    example = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]["entry-points"]["longline"]
    own = {name.lower(): f"tests.support.plugins:{name}" for name in ("Harbourmaster", "Clumsy")}
    monkeypatch.syspath_prepend(EXAMPLE)
    install(tmp_path / "site-packages", monkeypatch, **example, **own)
    yield
    installed.cache_clear()


@pytest.fixture
def site(serve):
    links = ["/print/1", "/board", "/manifest", "/urgent"]
    edi = Reply(b"UNB+cargo+coal", content_type="application/edifact")
    return serve(
        {
            "/": page("Home", links=links),
            "/api/board": "berth nine",
            "/manifest": edi,
            "/urgent": page("Urgent"),
        }
    )


def test_every_hook_has_its_say_in_a_topic_that_names_the_plugin(harbour, site):
    harbour.run(site.url, plugins={"harbourmaster": {"stamp": "VTS"}}, crawl={"connections": 1})
    assert site.fetched == ["/", "/urgent", "/api/board", "/manifest"]
    assert (harbour.found("nine"), harbour.found("coal type:edi source:VTS")) == (["/board"], ["/manifest"])
    assert "plugin harbourmaster" in harbour.why("ports", f"{site.url}/print/1").reason
    harbour.run(site.url, name="other")
    assert harbour.kept("other") == ["/", "/urgent"]


def test_a_changed_option_applies_to_the_stored_originals(harbour, site):
    harbour.run(site.url, plugins={"harbourmaster": {}})
    site.requests.clear()
    harbour.write(site.url, plugins={"harbourmaster": {"stamp": "pilots"}})
    assert len(harbour.found("source:pilots")) == 4 and site.requests == []


def test_a_built_in_plugin_can_be_turned_off(harbour, serve):
    site = serve({"/": page("Home", links=["/law?year=1901"]), "*": page("Harbour Act")})
    assert harbour.run(site.url).kept == 1
    assert harbour.run(site.url, plugins={"calendars": {"enabled": False}}).kept == 2


@pytest.mark.parametrize("at", ["fetch", "filter_url", "parse", "filter_document", "score_link"])
def test_a_plugin_that_raises_costs_one_page_and_is_named(harbour, serve, at):
    site = serve({"/": page("Home", links=["/bad", "/good"]), "*": lambda asked: page(asked.path)})
    summary = harbour.run(site.url, plugins={"clumsy": {"at": at}})
    assert harbour.kept() == ["/", "/good"] and "the plugin clumsy raised KeyError" in summary.warnings[0]
    assert harbour.outcome(f"{site.url}/bad") == "plugin-failed"


@pytest.mark.parametrize(
    ("chosen", "advice"),
    [({"harbormaster": {}}, "did you mean harbourmaster"), ({"clumsy": {"when": 1}}, "clumsy.*'when'")],
)
def test_a_wrong_name_or_option_is_named(harbour, site, chosen, advice):
    with pytest.raises(SettingsError, match=advice):
        harbour.run(site.url, plugins=chosen)


def test_the_example_signs_in_over_three_steps(harbour, serve, monkeypatch):
    def form(action, name, more=""):
        controls = f'<input type="hidden" name="t" value="1"><input name="{name}">'
        return f'<form method="post" action="{action}" {more}>{controls}</form>'

    proof = hmac.new(b"pilot-boat-7", b"n0nce", "sha256").hexdigest()
    site = serve(
        {
            "/sign-in": form("/user", "user"),
            "/user": lambda asked: (
                form("/proof", "proof", 'data-nonce="n0nce"') * (asked.form()["user"] == "ops")
            ),
            "/proof": lambda asked: (
                form("/company", "company") * (asked.form() == {"t": "1", "proof": proof})
            ),
            "/company": lambda asked: redirect("/", **{"Set-Cookie": f"in={asked.form()['company']}"}),
            "/": lambda asked: page("Bookings") if asked.cookies == {"in": "TJ01"} else redirect("/sign-in"),
        }
    )
    monkeypatch.setenv("PORTAL_PASSWORD", "pilot-boat-7")
    logins = [{"url": f"{site.url}/sign-in", "fields": {"user": "ops", "password": "${PORTAL_PASSWORD}"}}]
    harbour.run(site.url, logins=logins, plugins={"two-step-login": {"site": site.url, "company": "TJ01"}})
    assert harbour.found("bookings") == ["/"] and "signing the nonce" in harbour.try_logins("ports")[0].steps


def test_every_hook_and_built_in_plugin_is_documented():
    manual = (ROOT / "docs/plugins.md").read_text("utf-8")
    names = [name for name in vars(Hooks) if not name.startswith("_")] + list(
        filter(is_built_in, installed())
    )
    assert [name for name in names if not re.search(f"`(async )?{name}[`(]", manual)] == []


def test_adding_files_names_a_plugin_that_cannot_start(harbour, tmp_path):
    (tmp_path / "a.txt").write_text("berth")
    harbour.write(plugins={"calendars": {"years": 3}})
    told = harbour.command("add", "ports", tmp_path / "a.txt").stderr
    assert "plugins.calendars: it cannot start" in told and "Traceback" not in told
    harbour.write(plugins={"calendars": {"years": 3, "Enabled": False}})
    assert harbour.add("ports", tmp_path / "a.txt").added == 1


def test_reindexing_frees_the_links_on_which_a_mended_plugin_had_failed(harbour, serve, monkeypatch):
    site = serve({"/": page("Home", links=["/bad"]), "/bad": page("Tides")})
    assert harbour.run(site.url, plugins={"clumsy": {"at": "filter_url"}}).kept == 1
    monkeypatch.setattr("tests.support.plugins.Clumsy.slip", lambda *_: None)
    harbour.reindex("ports")
    assert harbour.crawl("ports").kept == 2


@pytest.mark.parametrize(
    ("result", "code", "english"),
    [
        ("for print", "plugin-excluded-link", "for print (plugin clumsy)"),
        (Decision(Outcome.TRAP, "for print"), "verbatim", "for print"),
        (3, "plugin-raised", "the plugin clumsy raised TypeError: its hook may not return a int"),
    ],
)
def test_whatever_a_url_filter_returns_becomes_a_message(monkeypatch, result, code, english):
    monkeypatch.setattr("tests.support.plugins.Clumsy.filter_url", hook(lambda self, link: result))
    plugins = Plugins(TopicSettings(plugins={"clumsy": {"at": "parse"}}))
    reason = plugins.refusals([Link("http://port.example/", "")])[0].reason
    assert (reason.code, reason) == (code, english)
    assert reason.parameters.get("plugin") == (None if code == "verbatim" else "clumsy")
