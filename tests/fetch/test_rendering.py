import pytest

from tests.support.sites import Reply, page

pytestmark = [pytest.mark.browser, pytest.mark.usefixtures("chromium")]

SHELL = '<title>船期</title><div id="app">加载中</div><script src="/app.js"></script>'
APP = "fetch('/api', {method: 'POST', body: 'day=1'}).then(r => r.text()).then(t => app.innerHTML = t);"
RENDER = [{"match": "/$", "render": True}]


def script(text):
    return Reply(text, content_type="text/javascript")


@pytest.fixture
def site(serve):
    def api(asked):
        return '<p>今日靠泊计划</p><a href="/ship">远海轮</a>' if asked.body == b"day=1" else None

    return serve(
        {
            "/": Reply(SHELL, headers={"ETag": '"1"'}),
            "/app.js": script(APP),
            "/api": api,
            "/ship": page("远海轮"),
        }
    )


def test_a_rule_has_a_page_built(harbour, site):
    summary = harbour.run(site.url, rules=RENDER, crawl={"delay": 0.2})
    assert (harbour.found("靠泊"), harbour.kept(), summary.warnings) == (["/"], ["/", "/ship"], [])
    assert min(site.gaps) > 0.15 and all(
        each.headers["User-Agent"].startswith("Longline") for each in site.requests
    )


@pytest.mark.parametrize("status", [500, 403])
def test_half_a_page_does_not_replace_a_whole_one(harbour, site, status):
    harbour.run(site.url, rules=RENDER)
    site.pages["/api"] = Reply(status=status)
    harbour.crawl("ports", refresh=True)
    assert harbour.found("靠泊") == ["/"]


@pytest.mark.parametrize("app", [APP, "app.textContent = '今日靠泊计划。'.repeat(9)"])
def test_a_page_is_built_though_it_is_told_that_no_one_is_signed_in(harbour, site, app):
    site.pages |= {"/app.js": script(f"fetch('/me'); {app}"), "/me": Reply(status=401)}
    harbour.run(site.url, rules=RENDER)
    assert harbour.found("靠泊") == ["/"]


def test_scripts_meet_the_guard_and_robots_txt(harbour, site, serve):
    private = serve({"*": page("Private")}, hostname="localhost")
    tries = f"""fetch('{private.url}/a'); fetch('/hop'); fetch('/forbidden'); new WebSocket('ws://{private.host}/');
        navigator.sendBeacon('{private.url}/b'); new Image().src = '{private.url}/c'; window.open('{private.url}/d');
        new Worker(URL.createObjectURL(new Blob(["fetch('{private.url}/e')"])));"""
    site.pages |= {
        "/app.js": script(tries + APP),
        "/hop": Reply(status=302, headers={"Location": private.url}),
        "/robots.txt": "User-agent: *\nDisallow: /forbidden",
    }
    harbour.run(site.url, rules=RENDER)
    assert harbour.found("靠泊") == ["/"] and private.requests == [] and "/forbidden" not in site.fetched


def test_a_script_that_never_ends_costs_one_page(harbour, site):
    site.pages |= {
        "/stuck/": "<script>while (true) {}</script>",
        "/away/": "<script>location = '/sh' + 'ip'</script>",
    }
    summary = harbour.run(f"{site.url}/stuck/", f"{site.url}/away/", rules=RENDER, crawl={"timeout": 4})
    assert "did not finish" in summary.failure and harbour.kept() == ["/ship"]


def test_a_rule_can_wait_for_an_element(harbour, site):
    site.pages["/app.js"] = script("setTimeout(() => app.innerHTML = '<p>靠泊</p>', 1500)")
    harbour.run(site.url, rules=[{"render": True, "wait_for": "#app p"}])
    assert harbour.found("靠泊") == ["/"]
