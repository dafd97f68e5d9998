"""A first day at the command line, which `make test-windows` runs too."""

from tests.support.homes import Harbour
from tests.support.notices import notices


def test_a_crawl_is_searched_backed_up_and_restored(tmp_path, serve):
    def found(home):
        return sorted(
            hit["title"] for hit in home.json("search", "港口", "泊位 封航")["hits"] if not hit["partial"]
        )

    first, second, backup = (
        Harbour(tmp_path / "旧 home"),
        Harbour(tmp_path / "新 home"),
        str(tmp_path / "备份.zip"),
    )
    for home, *command in (
        (first, "crawl", "港口", "--seed", serve(notices(3)).url),
        (first, "backup", backup),
        (second, "restore", backup),
    ):
        done = home.command(*command)
        assert done.returncode == 0, done.stderr
    assert found(first) == found(second) == [f"第{number}号航行通告" for number in range(3)]
