"""The owner sets the site's name, logo and colour."""

import re
from io import BytesIO
from itertools import product
from pathlib import Path
from urllib.parse import parse_qs
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

import pytest
from PIL import Image
from selectolax.lexbor import LexborHTMLParser

from longline import web
from longline.web.brand.logos import as_logo
from longline.web.brand.shades import dark_shades, light_shades, luminance
from tests.support.accessibility import serious_violations
from tests.support.serving import Tab

NAME = "青屿市港航物流与口岸服务中心<公共>信息检索平台"
SVG = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><script>document.title="ran"</script></svg>'


def png(size, colour="navy"):
    picture, file = Image.new("RGBA", size), BytesIO()
    picture.paste(colour, (0, 0, size[0] // 2, size[1]))
    picture.save(file, "PNG")
    return file.getvalue()


def save(admin, logo=None, **fields):
    files = {"logo": ("logo.png", logo, "image/png")} if logo else None
    return admin.post("/admin/site", data={"name": NAME, "colour": "FF0", **fields}, files=files)


def contrast(*colours):
    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


def test_any_colour_gives_shades_that_can_be_read_on_every_surface():
    assert (contrast("#000000", "#ffffff"), round(contrast("#767676", "#ffffff"), 2)) == (21, 4.54)
    sheet = (Path(web.__file__).parent / "static/site.css").read_text("utf-8")
    modes = [
        dict(re.findall(r"--([\w-]+): (#\w+)", each))
        for each in re.findall(r":root {(.*?)}", sheet, re.DOTALL)
    ]
    for mode, derive in zip(modes[:2], (light_shades, dark_shades), strict=True):
        own = {name: re.sub(r"^#(.)(.)(.)$", r"#\1\1\2\2\3\3", value) for name, value in mode.items()}
        for channels in product((0, 70, 140, 245, 255), repeat=3):
            accent, on_accent, tint = derive("#" + bytes(channels).hex())
            surfaces = [on_accent, tint, *(own[name] for name in ("paper", "card", "warning", "success"))]
            assert min(contrast(accent, each) for each in surfaces) >= 4.5
            assert min(contrast(tint, own[name]) for name in ("ink", "quiet", "mark")) >= 4.5
    assert light_shades("#0b5c7a").accent == "#0b5c7a"


def test_the_name_logo_and_colour_show_everywhere_at_once(harbour, console, admin, tmp_path):
    harbour.write(title="Tides & berths", public=True)
    logo, stranger = png((64, 64)), Tab(console)
    assert save(admin, logo).status_code == 200
    for path in (
        "/",
        "/topics/ports",
        "/search?q=a",
        "/account",
        "/admin",
        "/absent",
        "/api/docs",
        "/sign-in",
    ):
        shown = LexborHTMLParser(admin.get(path).text)
        assert (
            shown.css_first("title").text().endswith(NAME)
            and "Longline" not in shown.css_first("title").text()
        )
        assert shown.css_first(".brand").text() == NAME
    for address in (
        shown.css_first("img.logo").attributes["src"],
        shown.css_first("[rel=icon]").attributes["href"],
    ):
        assert stranger.get(address).content == logo
    feed, description = (
        fromstring(stranger.get(f"/topics/ports/{each}").content) for each in ("feed", "opensearch.xml")
    )
    assert feed.findtext("{*}title") == description.findtext("{*}Description") == f"Tides & berths – {NAME}"
    assert (
        stranger.get(feed.findtext("{*}logo")).content
        == logo
        == stranger.get(description.findtext("{*}Image")).content
    )
    sheet = stranger.get("/static/brand/colours.css")
    assert "--brand: #ffff00" in sheet.text
    assert stranger.get(sheet.url, headers={"If-None-Match": sheet.headers["etag"]}).status_code == 304

    harbour.backup(tmp_path / "backup.zip")
    with ZipFile(tmp_path / "backup.zip") as backup:
        assert backup.read(harbour.home.settings().site.logo) == logo

    save(admin, png((600, 60)))
    assert fromstring(stranger.get("/static/brand/icon").content).findtext("{*}text") == "青"
    save(admin, name="", colour="", remove_logo="on")
    assert "<title>Longline</title>" in stranger.get("/").text and not list(harbour.home.path.glob("*logo*"))


def test_what_is_no_logo_or_no_colour_is_refused_and_changes_nothing(harbour, admin):
    good = png((64, 64))
    save(admin, good, name="Port")
    for logo, colour, cause in (
        (b"<html><script>alert(1)</script></html>", "red", "must be a PNG"),
        (good[:60], "red", "must be a PNG"),
        (good + bytes(10**6), "red", "may have 1 MB"),
        (png((5000, 2)), "red", "4096 pixels"),
        (png((32, 32)), "red; }", "is not a colour"),
    ):
        answer = save(admin, logo, colour=colour, name="Typed")
        assert answer.status_code == 400 and cause in answer.text and 'value="Typed"' in answer.text
        assert (harbour.home.settings().site.name, admin.get("/static/brand/logo").content) == ("Port", good)
    assert as_logo(png((9, 9), "white")).is_light and not as_logo(good).is_light


def test_a_mistake_in_the_file_breaks_no_page_and_gives_away_no_file(harbour, admin):
    harbour.home.settings_path.write_text("[site")
    assert admin.get("/").status_code == 200
    harbour.home.settings_path.write_text('[site]\nlogo = "longline.toml"')
    assert "[site]" not in admin.get("/static/brand/logo").text
    assert "must be a PNG" in admin.get("/admin/site").text


def test_signing_in_leads_back_to_the_page_with_its_query(harbour, console):
    harbour.write(public=True)
    shown = LexborHTMLParser(Tab(console).get("/topics/ports?q=a%26b&page=2&lang=zh").text)
    link = shown.css_first(".tools a[href^='/sign-in']").attributes["href"]
    assert parse_qs(link.partition("?")[2]) == {"next": ["/topics/ports?q=a%26b&page=2"]}


@pytest.mark.browser
def test_a_long_name_a_wide_logo_and_yellow_suit_a_small_phone(browser, harbour, console, admin):
    harbour.write(title="港口物流与航运通知公告", public=True)
    root = f"http://127.0.0.1:{console.port}"
    save(admin, png((900, 90)))
    with browser.new_context(viewport={"width": 320, "height": 640}) as context:
        context.add_cookies(
            [{"name": name, "value": value, "url": root} for name, value in admin.cookies.items()]
        )
        tab = context.new_page()
        for path, scheme in (("/topics/ports?q=fog", "light"), ("/admin/site", "dark")):
            tab.emulate_media(color_scheme=scheme)
            tab.goto(root + path)
            assert tab.evaluate("document.documentElement.scrollWidth") == 320
            assert tab.locator(".masthead").bounding_box()["height"] < 110
            assert tab.locator(".brand span").bounding_box()["width"] > 120
            assert serious_violations(tab) == []
        save(admin, SVG)
        tab.reload()
        assert tab.locator(".brand img").evaluate("logo => logo.naturalWidth") > 0
        assert tab.goto(f"{root}/static/brand/logo").body() == SVG and tab.title() != "ran"
