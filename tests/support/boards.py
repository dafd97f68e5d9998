"""A notice board whose lists and articles a test can serve in any way, and whose notices it can add to."""

import json
from datetime import date, timedelta
from urllib.parse import parse_qsl, urlsplit

from tests.support.sites import Reply

SIZE = 5  # notices on a page
MENU = "<nav>" + "".join(f'<a href="/about">栏目{name}</a>' for name in "甲乙丙丁") + "</nav>"
# The script of a page that shows `rows` of records in its list.
SHOW = """const show = (rows, add) => { list.innerHTML = (add ? list.innerHTML : "") + rows.map(
    (n) => `<li><a href="/n/${n.id}.html">${n.title}</a> <span>${n.day}</span></li>`).join(""); };
    const get = (url, options) => fetch(url, options).then((answer) => answer.json());"""


def as_json(value, **options):
    return Reply(json.dumps(value, ensure_ascii=False), content_type="application/json", **options)


def script(text):
    return Reply(text, content_type="text/javascript; charset=utf-8")


def shell(body, code="", head=""):
    """A page with the site's menu and footer."""
    return (
        f"<!doctype html><html><head><title>通知公告 - 东港集团</title>{head}</head><body>{MENU}"
        f"<main>{body}</main><footer>版权所有 东港集团</footer>{f'<script>{code}</script>' * bool(code)}</body></html>"
    )


def query_of(asked):
    return dict(parse_qsl(urlsplit(asked.path).query, keep_blank_values=True))


def word_of(number):
    return f"mark{number}x"


class Board:
    """`routes` maps a path without its query to what `Site` takes. Notice N is at /n/N.html."""

    def __init__(self, serve, count=17):
        self.notices = []
        self.routes = {"/about": "<title>关于</title><p>东港集团经营码头。</p>"}
        self.site = serve({"*": self._answer})
        self.url = self.site.url
        self.publish(count)

    def publish(self, count):
        for number in range(len(self.notices), len(self.notices) + count):
            day = date.today() - timedelta(max(0, 33 - 2 * number))  # noqa: DTZ011
            self.notices.insert(
                0, {"id": 700 + 3 * number, "title": f"关于第{number}号泊位维修施工的通告", "day": str(day)}
            )

    def page(self, number, size=SIZE):
        return self.notices[size * (int(number) - 1) :][:size] if int(number) > 0 else []

    @property
    def pages(self):
        return -(-len(self.notices) // SIZE)

    def row_list(self):
        return [
            f'<li><a href="/n/{each["id"]}.html">{each["title"]}</a> <span>{each["day"]}</span></li>'
            for each in self.notices
        ]

    def rows(self, number):
        return "".join(self.row_list()[SIZE * (int(number) - 1) :][:SIZE]) if int(number) > 0 else ""

    def notice(self, key):
        found = next((each for each in self.notices if str(each["id"]) == str(key)), None)
        return found and found | {
            "body": f"<p>各有关单位：该泊位暂停靠泊，请提前安排。 {word_of(key)}</p><p>特此通告。</p>"
        }

    def _answer(self, asked):
        path = urlsplit(asked.path).path
        if (reply := self.routes.get(path)) is not None:
            return reply(asked) if callable(reply) else reply
        if notice := path.startswith("/n/") and self.notice(path[3:].removesuffix(".html")):
            return f"<title>{notice['title']}</title><h1>{notice['title']}</h1><p>发布时间：{notice['day']}</p>{notice['body']}"
        return self.routes.get("*")

    def missing(self, harbour):
        """The ids of the notices whose text is not kept."""
        texts = " ".join(row["text"] for row in harbour.documents("ports"))
        return [each["id"] for each in self.notices if word_of(each["id"]) not in texts]

    def asked(self, prefix):
        return [path for path in self.site.fetched if path.startswith(prefix)]


def gaps(summary):
    return [gap for site in summary.sites for gap in site.gaps]


def methods(summary):
    return [each.method for site in summary.sites for each in site.lists]
