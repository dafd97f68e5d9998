from concurrent.futures import ThreadPoolExecutor

import psutil

from tests.support.homes import Harbour
from tests.support.serving import Tab, serving
from tests.support.sites import page, wait_until


def workers():
    return [each for each in psutil.Process().children() if "longline.runner.worker" in each.cmdline()]


def test_a_busy_server_gives_the_same_answers_through_its_helpers(tmp_path, serve):
    def helpers():
        return [each for each in workers() if each not in of_other_servers]

    of_other_servers = workers()
    (tmp_path / "longline.toml").write_text("processes = 2")
    site = serve(
        {"/": page("Home", links=[f"/{n}" for n in range(30)]), "*": lambda r: page(r.path, "berth")}
    )
    with (
        Harbour(tmp_path) as harbour,
        serving(harbour) as server,
        Tab(server) as tab,
        ThreadPoolExecutor(8) as pool,
    ):

        def answers(query="berth"):
            return set(pool.map(lambda _: tab.get(f"/api/search?q={query}").text, range(40)))

        harbour.run(site.url, public=True)
        expected = {tab.get("/api/search?q=berth").text}
        assert not helpers()
        [helper] = wait_until(lambda: answers() == expected and helpers())
        wait_until(
            lambda: helper.status() == psutil.STATUS_SLEEPING and "longline.db" in str(helper.open_files())
        )
        assert answers() == expected
        [refusal] = answers("a" * 5000)
        assert "4,096" in refusal

        harbour.remove("ports", f"{site.url}/1")
        [after] = answers()
        assert '"total":29' in after
        helper.kill()
        assert answers() == {after}
    assert not helpers()
