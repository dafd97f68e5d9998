import pytest

from longline.errors import InvalidSettingsError
from longline.settings import files
from longline.settings.home import HomeSettings
from longline.settings.origins import is_listed


def origins(typed):
    return files.validate(HomeSettings, {"server": {"embed_origins": typed}}, "test").server.embed_origins


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("HTTPS://WWW.Port.Example:443/news/index.html?a=1,2#top", "https://www.port.example"),
        (["http://a.example:80/", " http://a.example ", ""], "http://a.example"),
        ("http://10.1.2.3:8080/", "http://10.1.2.3:8080"),
        ("http://[::1]:81", "http://[::1]:81"),
        ("https://港口.中国", "https://" + "港口.中国".encode("idna").decode()),
        ("ｈｔｔｐｓ：／／ａ。example", "https://a.example"),
        ("port.example/news", "https://port.example http://port.example"),
        ("localhost:3000", "https://localhost:3000 http://localhost:3000"),
        ("http://intranet", "http://intranet"),
        (
            "https://a.example/，https://b.example、http://c.example。",
            "https://a.example https://b.example http://c.example",
        ),
        ("https://*.Port.example/", "https://*.port.example"),
    ],
)
def test_origins_are_spelled_as_browsers_name_them(typed, meant):
    assert origins(typed) == meant.split()


@pytest.mark.parametrize(
    "typed",
    [
        *("*", "https://*", "https://*.com", "https://a.*.example", "null", "'self'", "港口门户", "https://"),
        *("file:///portal.html", "ftp://a.example", "https://a.example'x", "https://ann:secret@a.example"),
    ],
)
def test_what_names_no_site_is_refused_with_an_example(typed):
    with pytest.raises(InvalidSettingsError, match=r"server\.embed_origins: .*port\.example") as refusal:
        origins([typed])
    assert "secret" not in str(refusal.value)


def test_a_wildcard_covers_subdomains_and_nothing_else():
    listed = ["https://*.port.example", "http://a.example"]
    assert all(is_listed(each, listed) for each in ("https://a.b.port.example", "http://a.example"))
    others = [
        "https://port.example",
        "http://a.port.example",
        "https://a.port.example:8",
        "https://aport.example",
    ]
    others += ["https://a.port.example.other.example", "http://aXexample", "http://a.example:81", "null", ""]
    assert not any(is_listed(each, listed) for each in others)
