"""A port's site, whose short notices share no word with the topic's keywords."""

from tests.support.sites import page

KEYWORDS = ["container", "berth", "集装箱"]
NOTICES = {
    "/n/1.html": ("Kittiwake Sound shut by gales", "Nothing moves in Kittiwake Sound until noon."),
    "/n/2.html": ("青礁港因大风封港", "今日八时起封港，恢复时间另行通知。"),
    "/n/3.html": ("Canteen menu for spring", "Dumplings are served on Mondays, and quince on Fridays."),
}


def listing(items, more=""):
    rows = "".join(
        f'<li><a href="{url}">{title}</a> <span>2024-03-{day % 28 + 1:02}</span></li>'
        for day, (url, title) in enumerate(items.items())
    )
    return f"<html><head><title>Notices</title></head><body><ul>{rows}</ul>{more}</body></html>"


def port_pages(notices=NOTICES, articles=2):
    """The list's links are worded apart from its notices, so that a search finds only those."""
    kept = {
        f"/a/{n}.html": page(
            f"Container berth {n}",
            f"The container berth {n} has sound cranes and a kittiwale. 集装箱港 {n * 7919}",
        )
        for n in range(articles)
    }
    return {
        "/": page("Home", "Welcome.", {"/n/": "Notices", **dict.fromkeys(kept, "container berth")}),
        "/n/": listing({url: f"Bulletin number {n}" for n, url in enumerate(notices)}),
        **{url: page(*notice) for url, notice in notices.items()},
        **kept,
    }


def crawl(harbour, *seeds, focus=None, **settings):
    return harbour.run(*seeds, keywords=KEYWORDS, focus={"learn": False, **(focus or {})}, **settings)
