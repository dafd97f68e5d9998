import json

import httpx
import pytest

from tests.support.sites import page
from tests.support.systems import ON_WINDOWS, ask_to_end

NOTICE = page(
    "封航通知", "因大雾，\x1b[2J港口\u2028[bold]封航。", head='<meta name="PubDate" content="2023-03-05">'
)


@pytest.fixture
def site(harbour, serve):
    site = serve({"/": page("Home", links=["/notice", "/gone"]), "/notice": NOTICE})
    harbour.run(site.url)
    return site


def test_one_command_makes_a_topic_and_crawls_it(harbour, serve, tmp_path):
    site = serve({"/": page("港口", "港口封航。", links=["/deeper"])})
    home = ["--home", str(tmp_path / "别处")]
    done = harbour.command("crawl", "港口", "--seed", site.url, "--keyword", "港口", "--depth", "0", *home)
    assert done.returncode == 0 and "keeps 1 page." in done.stdout and "too-deep" in done.stdout
    assert harbour.json(*home, "search", "港口", "封航")["total"] == 1
    assert "depth = 0" in (tmp_path / "别处/topics/港口.toml").read_text("utf-8")
    assert site.gaps[0] > 0.9  # the default delay


def test_search_prints_json_or_text(harbour, site):
    results = harbour.json("search", "ports", "大雾", "-晴天", "--limit", "1")
    assert results.keys() >= {"total", "hits", "top_terms", "facets"}
    [hit] = results["hits"]
    assert (hit["url"], hit["title"], hit["date"], hit["partial"]) == (
        f"{site.url}/notice",
        "封航通知",
        "2023-03-05",
        False,
    )
    text = harbour.command("search", "ports", "大雾").stdout
    assert "[大雾]" in text and "[bold]" in text and "\x1b" not in text and "Frequent words" in text


def test_a_console_without_chinese_loses_no_data(harbour, site):
    narrow = {"PYTHONIOENCODING": "ascii"}
    assert harbour.json("search", "ports", "大雾", **narrow)["hits"][0]["title"] == "封航通知"
    assert "封航通知" in harbour.command("export", "ports", **narrow).stdout
    for command in (["search", "ports", "大雾"], ["status", "ports"], ["crawl", "ports"]):
        assert harbour.command(*command, **narrow).returncode == 0


def test_export(harbour, site, tmp_path):
    output = harbour.command("export", "ports", "--format", "jsonl").stdout
    rows = {row["url"]: row for row in map(json.loads, output.splitlines())}
    assert len(rows) == 2
    assert rows[f"{site.url}/notice"].keys() >= {"url", "title", "author", "source", "date", "text", "fields"}
    harbour.command("export", "ports", "--output", str(tmp_path / "out.jsonl"))
    assert (tmp_path / "out.jsonl").read_text("utf-8") == output


def test_status_why_and_reindex(harbour, site):
    assert harbour.json("status", "ports")["outcomes"] == {"kept": 2, "not-found": 1}
    assert "private" in harbour.command("status").stdout
    told = harbour.command("why", "ports", f"{site.url}/gone").stdout
    assert told.startswith("not-found: the server answered 404") and f"linked from {site.url}/" in told
    assert harbour.command("why", "ports", f"{site.url}/other").stdout.startswith("not seen")
    assert harbour.command("why", "ports", "elsewhere.example").stdout.startswith("out-of-scope")
    assert "Read 2 stored pages" in harbour.command("reindex", "ports").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("search port x", "did you mean ports"),
        ("crawl new", "--seed"),
        ("crawl new --seed ftp://port.example", "not a web address"),
        ("crawl new --seed {dead} --max-pages 0", "max_pages"),
        ("crawl dead --seed {dead}", "connection refused"),
        ("status broken", "broken.toml: unknown key seed"),
        ("crawl ports", "no seeds"),
        ("export ports --format pdf", "jsonl"),
        ("export ports --format csv --output .", "denied" if ON_WINDOWS else "directory"),
        ("search ports x --limit 0", "limit"),
        ("why ports ::", "not a web address"),
        ("serve --port {port}", "cannot listen"),
    ],
)
def test_bad_input_gets_one_line_with_its_cause(harbour, serve, dead_url, arguments, cause):
    harbour.write()
    harbour.write(name="broken", seed="x")
    done = harbour.command(*arguments.format(dead=dead_url, port=serve({}).port).split())
    [line] = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (1, "") and line.startswith("error: ") and cause in line
    assert "new" not in harbour.topics()


def test_one_dead_seed_fails_the_command_but_not_the_others(harbour, site, dead_url):
    done = harbour.command("crawl", "ports", "--seed", dead_url, "--refresh")
    assert done.returncode == 1 and "Fetched 3 pages" in done.stdout and dead_url in done.stderr


def test_the_demo_crawls_and_serves(harbour):
    with harbour.start("demo", "--port", "0") as process:
        try:
            url = next(line for line in process.stdout if line.startswith("Open ")).split()[1]
            api = url.replace("/topics/", "/api/topics/") + "/search"
            totals = {
                word: httpx.get(api, params={"q": word}).json()["total"]
                for word in ("封航", "reefer", "陈皮")
            }
        finally:
            ask_to_end(process)
    assert totals["封航"] and totals["reefer"] and not totals["陈皮"]
    assert process.returncode == 0
