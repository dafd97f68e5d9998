import threading
from random import Random

import pytest
import tomlkit

from longline.errors import OutageError, StoreError
from longline.indexing import indexer, link_analysis, writing
from longline.search.entries import EntryMaker
from longline.store import moving
from tests.cluster.homes import ALL, use_cluster
from tests.support.files import zipped
from tests.support.homes import Harbour
from tests.support.members import PASSWORD, Members
from tests.support.serving import PASSWORD as USERS_PASSWORD
from tests.support.serving import Tab, serving
from tests.support.sites import Reply, page, redirect

pytestmark = [pytest.mark.cluster, pytest.mark.timeout(600)]

WORDS = "港口 集装箱 码头 封航 berth pilot tide crane".split()


@pytest.fixture
def site(serve):
    draw = Random(1)
    pages = {
        f"/{n}": page(
            f"通告 {n}",
            " ".join(draw.choices(WORDS, k=4 + n)),
            {f"/{draw.randrange(41)}": draw.choice(WORDS) for _ in range(3)},
        )
        for n in range(40)
    }
    return serve({"/": page("首页", "港口", list(pages)), **pages, "/40": redirect("/1", 301)})


def results(harbour):
    found = harbour.search("ports", "集装箱 berth", 50, fold=False)
    facets = {name: sorted(values) for name, values in found.facets.items()}
    return (
        found.total,
        facets,
        {hit.url: hit.partial for hit in found.hits},
        harbour.complete("ports", "jizh"),
    )


@pytest.mark.parametrize("backend", ALL)
def test_each_backend_can_be_switched_alone(harbour, open_home, site, tmp_path, backend):
    harbour.run(site.url)
    with open_home(tmp_path / "switched", backend) as switched:
        assert switched.run(site.url).fetched == 41
        assert (switched.reindex("ports").read, results(switched)) == (41, results(harbour))
        assert [(each.name, each.is_well) for each in switched.check_backends()] == [(backend, True)]


def test_pagerank_in_parts_agrees_with_one_machine(harbour, open_home, site, tmp_path, monkeypatch):
    def ranked(home):
        home.run(site.url)
        with home.opened().store.read() as tx:
            signals, stored = tx.documents.signals(ids := tx.documents.ids()), tx.documents.indexable(ids)
        return {each.url: (round(signals[each.id].pagerank, 8), each.anchors) for each in stored}

    whole = ranked(harbour)
    monkeypatch.setattr(link_analysis, "MAX_PART_PAGES", 15)
    with open_home(tmp_path / "cluster", "workers", "database", "originals") as in_parts:
        assert ranked(in_parts) == whole and len(set(whole.values())) > 30


def test_old_entries_that_a_worker_sends_after_its_round_are_replaced(open_home, serve, tmp_path):
    site = serve({"/": page("Notice", "closed")})
    with open_home(tmp_path, *ALL) as harbour:
        harbour.run(site.url)
        with (topic := harbour.opened()).store.read() as tx:
            ids, maker = tx.documents.ids(), EntryMaker(topic, topic.index.snapshot().schema)
            old = writing.Revision(ids, ids, list(map(maker.make, tx.documents.indexable(ids))))
        site.pages["/"] = page("Notice", "reopened")
        harbour.crawl("ports", refresh=True)
        writing._send("index", None, "an earlier round", lambda *_: old, topic, ids)
        topic.index.commit()
        indexer.drain(topic)
        assert (harbour.found("closed"), harbour.found("reopened")) == ([], ["/"])


def test_workers_unpack_archives(open_home, serve, tmp_path):
    files = {
        f"/{n}.zip": Reply(zipped({"a.txt": f"tariff {n}".encode()}), content_type="application/zip")
        for n in range(4)
    }
    sites = [serve({"/": page("Files", "port", list(files)), **files}) for _ in range(2)]
    with open_home(tmp_path, *ALL) as harbour:
        harbour.run(*(site.url for site in sites))
        assert harbour.search("ports", "tariff", fold=False).total == 8


def test_workers_sign_in_learn_and_keep_to_the_budget(open_home, serve, tmp_path, monkeypatch):
    monkeypatch.setenv("PORT_PASSWORD", PASSWORD)  # the workers' environment does not have it
    members = Members(serve, pages=12)
    weather = serve(
        {
            "/": page("天气", "多云", [f"/{n}" for n in range(12)]),
            "*": lambda asked: page(asked.path, "多云转晴。" * 80),
        }
    )
    with open_home(tmp_path, "workers", "database", "originals") as harbour:
        harbour.write(members.url, weather.url, keywords=["靠泊", "船期"], logins=[members.login()])
        assert harbour.crawl("ports", max_pages=9).fetched == 9
        summary = harbour.crawl("ports")
        assert (summary.fetched, summary.totals["off-topic"], len(harbour.found("靠泊", limit=20))) == (
            17,
            14,
            12,
        )


def test_the_console_runs_on_the_cluster(open_home, site, tmp_path):
    with open_home(tmp_path, *ALL) as harbour, serving(harbour) as server:
        harbour.accounts.add("ann", USERS_PASSWORD, is_admin=True)
        admin = Tab(server, "ann")
        admin.post(
            "/api/topics",
            json={
                "name": "ports",
                "settings": {"seeds": [site.url], "crawl": {"delay": 0}, "schedule": {"watch": False}},
            },
        )
        admin.timeout = 120
        for job in (
            admin.post("/api/topics/ports/jobs", json={}),
            admin.post("/api/topics/ports/uploads", files={"files": ("a.txt", b"tug")}),
        ):
            assert admin.finished(job.json(), patience=120)["state"] == "done"
        for path in ("", "/documents", "/review", "/suggestions", "/ranking?q=berth", "/queries"):
            admin.get(f"/admin/topics/ports{path}").raise_for_status()
        assert (
            admin.get("/api/topics/ports/search", params={"q": "tug \0 ${a}", "sort": "source"}).status_code
            == 200
        )
        assert admin.get("/api/topics/ports").json()["kept"] == 42
        assert admin.delete("/api/topics/ports").status_code == 204


def test_uploads_wait_in_a_private_folder_though_no_backend_is_embedded(open_home, tmp_path):
    with open_home(tmp_path, "database", "originals", "index") as harbour, serving(harbour) as server:
        harbour.write()
        harbour.accounts.add("ann", USERS_PASSWORD, is_admin=True)
        admin = Tab(server, "ann")
        job = admin.post("/api/topics/ports/uploads", files={"files": ("a.txt", b"tug")}).json()
        assert admin.finished(job, patience=120)["state"] == "done"
        assert harbour.home.data.stat().st_mode & 0o777 == 0o700


def test_a_clusters_backup_comes_back_embedded(open_home, site, tmp_path):
    with open_home(tmp_path / "cluster", "database", "originals", "index") as harbour:
        harbour.run(site.url)
        harbour.backup(tmp_path / "backup.zip")
        before = results(harbour)
    with Harbour(tmp_path / "new") as new:
        new.restore(tmp_path / "backup.zip")
        assert (results(new), new.check_backends(), new.reindex("ports").failures) == (before, [], {})


def test_a_restored_copy_moves_up_beside_its_source_and_shares_nothing(harbour, site, tmp_path):
    harbour.run(site.url)
    with use_cluster(harbour.home.path, ALL), Harbour(harbour.home.path) as moved:
        moved.move()
        moved.backup(tmp_path / "backup.zip")
        with Harbour(tmp_path / "copy") as copy:
            copy.restore(tmp_path / "backup.zip")
        with use_cluster(copy.home.path, ALL):
            path = copy.home.path / "longline.toml"
            settings = tomlkit.parse(path.read_text())
            settings["backends"]["originals"] = moved.runtime.settings.backends.originals
            path.write_text(tomlkit.dumps(settings))
            with Harbour(copy.home.path) as second:
                second.move()
                assert second.remove("ports", f"{site.url}/7") == 1
            assert moved.search("ports", fold=False).total == 41 and not moved.reindex("ports").failures


def test_the_embedded_database_is_not_used_unawares_after_a_move(harbour, site):
    harbour.run(site.url)
    with use_cluster(harbour.home.path, ["database"]):
        assert harbour.command("move").returncode == 0
        (path := harbour.home.path / "longline.toml").rename(aside := path.with_suffix(".off"))
        assert "has moved to PostgreSQL" in harbour.command("remove", "ports", site.url).stderr
        harbour.runtime.moved_mark.unlink()
        assert harbour.command("remove", "ports", site.url).returncode == 0
        aside.rename(path)
        assert "has changed since it was copied" in harbour.command("move").stderr


def test_mistakes_in_the_backends_are_named(cluster, harbour, site):
    def told(*command, **changes):
        named = cluster.backends() | changes
        chosen = {key: value for key, value in named.items() if key.partition("_")[0] in changes}
        (harbour.home.path / "longline.toml").write_text(tomlkit.dumps({"backends": chosen}))
        return harbour.command(*command).stderr

    harbour.run(site.url)
    for command in ("move", "status"):
        assert "no such bucket" in told(command, originals="s3://longlnie")
    assert "`longline move`" in told("reindex", "ports", originals="s3://longline/unmoved")
    scheduler = cluster.backends()["workers"]
    assert told("status", workers=f"{scheduler}/") == ""
    assert "cannot be used for Dask" in told("status", workers=scheduler.replace("tcp", "tls"))


def test_a_home_moves_up_with_no_recrawl_even_if_the_move_is_cut_short(harbour, site, monkeypatch):
    harbour.run(site.url)
    harbour.accounts.add("ann", USERS_PASSWORD, is_admin=True)
    before, requests, stop = (
        (results(harbour), list(harbour.documents("ports"))),
        len(site.requests),
        threading.Event(),
    )
    monkeypatch.setattr(moving, "ROWS", 10)
    with use_cluster(harbour.home.path, ALL), Harbour(harbour.home.path) as moved:
        assert moved.move(progress=lambda now: now.done > 60 and stop.set(), stop=stop).stopped
        with pytest.raises(StoreError, match="longline move"):
            moved.search("ports")
        assert "Every count agrees" in moved.command("move").stdout
        assert (results(moved), list(moved.documents("ports"))) == before and len(site.requests) == requests
        assert moved.accounts.verify("ann", USERS_PASSWORD, "") and not moved.reindex("ports").failures
        moved.remove("ports", f"{site.url}/7")
        assert (
            moved.crawl("ports", refresh=True).unchanged == 40
            and moved.move().topics["ports"].documents == 40
        )


@pytest.mark.parametrize("backend", ALL)
def test_status_names_the_backend_that_is_unreachable(cluster, tmp_path, dead_url, backend):
    port = dead_url.rpartition(":")[2].strip("/")
    dead = {
        "workers": f"tcp://127.0.0.1:{port}",
        "database": f"postgresql://crawl:hunter2@127.0.0.1:{port}/a",
        "index": dead_url,
    }
    backends = cluster.backends()
    backends |= (
        {backend: dead[backend]}
        if backend in dead
        else {"originals_options": backends["originals_options"] | {"endpoint_url": dead_url}}
    )
    (tmp_path / "longline.toml").write_text(tomlkit.dumps({"backends": backends}))
    done = Harbour(tmp_path).command("status")
    assert (
        done.returncode == 1
        and done.stderr.startswith(f"error: backends.{backend}:")
        and done.stderr.count("\n") == 1
    )
    assert "hunter2" not in done.stdout + done.stderr


def test_an_answer_that_lacks_a_shard_is_an_error(cluster, site, tmp_path):
    with use_cluster(tmp_path, ["index"]):
        with (tmp_path / "longline.toml").open("a") as settings:
            settings.write("[backends.index_options]\nreplicas = 1\n")
        with Harbour(tmp_path) as harbour:
            harbour.run(site.url)
            cluster.kill("solr-2")
            with pytest.raises(OutageError):
                harbour.search("ports", "港口")
            cluster.mend()
            assert harbour.search("ports", fold=False).total == 41
