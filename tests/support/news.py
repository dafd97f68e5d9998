"""A port's site that a test can publish on, and ways to read what its subscribers were sent."""

from html import escape

from tests.support.sites import page


def article(title, text, day="2026-03-05", more=""):
    body = "".join(f"<p>{line}</p>" for line in text.split("\n"))
    return (
        f"<html><head><title>{escape(title)}</title></head><body><article><h1>{escape(title)}</h1>"
        f"<p>发布时间：{day}</p>{body}{more}</article></body></html>"
    )


def table(headers, *rows):
    cells = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return f"<table><tr>{''.join(f'<th>{each}</th>' for each in headers)}</tr>{cells}</table>"


class Board:
    """A site whose front page links to every page that has been published."""

    def __init__(self, serve, **options):
        self.site, self._links = serve({}, **options), {}
        self.url = self.site.url
        self.publish("/about", "本港简介", "本港位于东海之滨，共有泊位十二个。")

    def publish(self, path, title, text, day="2026-03-05", more=""):
        self.put(path, article(title, text, day, more), title)

    def put(self, path, reply, title="详情"):
        self._links[path], self.site.pages[path] = title, reply
        self.site.pages["/"] = page("港航通告", "本港通告一览", self._links)


def subscription(hook, query="封港", name=None, **more):
    return {"name": name or query or "all", "query": query, "to": [hook.address], **more}


def taken(hook):
    """The items of each message that has come since the last call."""
    messages, hook.messages[:] = list(hook.messages), []
    return [each["items"] for each in messages]


def titles(hook):
    return [sorted(item["title"] for item in message) for message in taken(hook)]


def lines(hook):
    """The lines of all the items that have come since the last call, apart from each one's source."""
    return [
        line for message in taken(hook) for item in message for line in item["lines"][bool(item["url"]) :]
    ]
