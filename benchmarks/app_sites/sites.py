"""Serves five invented sites on loopback. Run `python -m benchmarks.app_sites.sites` to browse them."""

import base64
import datetime as dt
import json
import math
import mimetypes
import random
import secrets
import threading
import uuid
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from email.message import Message
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from . import content
from .build import build
from .content import Notice


@dataclass
class Request:
    """A request's values come from its query and from its form or JSON body."""

    method: str
    path: str
    values: dict[str, Any]
    headers: Message


@dataclass
class Reply:
    """A reply is an HTML page unless it says otherwise."""

    body: bytes
    kind: str = "text/html; charset=utf-8"
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


MISSING = Reply(b"Not found", status=404)


def _json(value: object, status: int = 200) -> Reply:
    return Reply(json.dumps(value, ensure_ascii=False).encode(), "application/json;charset=UTF-8", status)


def _file(notice: Notice | None) -> Reply:
    if not notice or not notice.file:
        return MISSING
    kind = "application/pdf" if notice.file_name.endswith(".pdf") else "text/csv; charset=utf-8"
    return Reply(
        notice.file, kind, headers={"Content-Disposition": f'attachment; filename="{notice.file_name}"'}
    )


class _Handler(BaseHTTPRequestHandler):
    """Passes each request to its site."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    site: "AppSite"

    def do_GET(self) -> None:
        self.site.requests.append(f"{self.command} {self.path}")
        address = urlsplit(self.path)
        try:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            values = dict(parse_qsl(address.query))
            if body:
                is_json = self.headers.get_content_type() == "application/json"
                values.update(json.loads(body) if is_json else parse_qsl(body))
            method = "GET" if self.command == "HEAD" else self.command
            reply = self.site.answer(Request(method, address.path, values, self.headers))
        except (KeyError, TypeError, ValueError):
            reply = _json({"error": "Bad request"}, 400)
        self.send_response(reply.status)
        headers = {"Content-Type": reply.kind, "Content-Length": str(len(reply.body)), **reply.headers}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(reply.body)

    do_POST = do_HEAD = do_GET

    def log_message(self, format: str, *args: object) -> None:
        """The site keeps its own list of requests."""


class AppSite(ABC):
    """A running site. Its `truth` maps the unique word of each thing to be gathered to that thing's kind."""

    name: str
    folder: str
    topics: tuple[str, ...]
    count: int

    def __init__(self, dist: Path) -> None:
        self.truth: dict[str, str] = {}
        self.requests: list[str] = []
        self._root = dist / self.folder
        self._chance = random.Random(self.name)
        self._notices: list[Notice] = []
        for age in reversed(range(self.count)):
            self._add(content.ago(1 + 3 * age), attached=age % 7 == 2)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), type("Handler", (_Handler,), {"site": self}))
        self.seed = f"http://127.0.0.1:{self._server.server_port}/"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def publish(self) -> str:
        """Adds a newest notice, dated today, and returns its word."""
        return self._add(dt.datetime.now().astimezone(), attached=False)

    def close(self) -> None:
        """Stops serving and frees the port."""
        self._server.shutdown()
        self._server.server_close()

    @abstractmethod
    def answer(self, request: Request) -> Reply:
        """Returns the site's reply to a request."""

    @abstractmethod
    def _key(self, number: int, title: str, time: dt.datetime) -> str:
        """Returns a new notice's identifier."""

    def _word(self, kind: str) -> str:
        word = content.word(self._chance)
        self.truth[word] = kind
        return word

    def _add(self, time: dt.datetime, *, attached: bool) -> str:
        number, word = len(self._notices) + 1, self._word("notice")
        title, paragraphs = content.text(self._chance, self.topics, number, word)
        name, file = "", b""
        if attached:
            suffix, write = ("pdf", content.pdf) if number % 3 else ("csv", content.csv)
            name, file = f"{time:%Y%m%d}{number:03}.{suffix}", write(self._word("attachment"))
        self._notices.insert(0, Notice(self._key(number, title, time), title, time, paragraphs, name, file))
        return word

    def _find(self, key: str) -> Notice | None:
        return next((notice for notice in self._notices if notice.key == key), None)

    def _upload(self, path: str) -> Reply:
        return _file(next((n for n in self._notices if n.file_name == path.rpartition("/")[2]), None))

    def _static(self, path: str) -> Reply:
        file = (self._root / path.lstrip("/")).resolve()
        if not file.is_relative_to(self._root) or not file.is_file() or file.suffix == ".html":
            return MISSING
        return Reply(file.read_bytes(), mimetypes.guess_type(file)[0] or "application/octet-stream")

    def _render(self, name: str, **values: str) -> str:
        return Template((self._root / name).read_text("utf-8")).safe_substitute(values)

    def _page(self, title: str, markup: str) -> Reply:
        return Reply(self._render("layout.html", title=title, content=markup).encode())


class Port(AppSite):
    """A port group's portal runs on Vue 3, Element Plus and hash routes."""

    name, folder, topics, count = "vue-element-plus", "port", content.PORT, 47

    def _key(self, number: int, title: str, time: dt.datetime) -> str:
        return str(1840000000000000000 + number * 10**14 + self._chance.randrange(10**13))

    def _row(self, notice: Notice) -> dict[str, object]:
        time = f"{notice.time:%Y-%m-%d %H:%M:%S}"
        return {
            "noticeId": notice.key,
            "noticeTitle": notice.title,
            "deptName": "生产业务部",
            "releaseTime": time,
        }

    def answer(self, request: Request) -> Reply:
        values = request.values
        match request.method, *request.path.split("/")[1:]:
            case "GET", "" | "index.html":
                return Reply(self._render("index.html").encode())
            case "POST", "prod-api", "portal", "notice", "page":
                page, size = int(values["pageNum"]), int(values["pageSize"])
                found = [self._row(n) for n in self._notices if values.get("noticeTitle", "") in n.title]
                data = {
                    "records": found[(page - 1) * size : page * size],
                    "total": len(found),
                    "current": page,
                }
                return _json({"code": 200, "msg": "操作成功", "data": data})
            case "GET", "prod-api", "portal", "notice", key if notice := self._find(key):
                files = [{"fileId": key[::-1], "originalName": notice.file_name}] if notice.file else []
                data = {**self._row(notice), "noticeContent": notice.html, "fileList": files}
                return _json({"code": 200, "msg": "操作成功", "data": data})
            case "GET", "prod-api", "common", "download":
                return _file(self._find(values["fileId"][::-1]))
        return self._static(request.path)


class Authority(AppSite):
    """An English harbour authority's site runs on React, Ant Design and history routes."""

    name, folder, topics, count = "react-antd", "authority", content.ENGLISH, 38

    def _key(self, number: int, title: str, time: dt.datetime) -> str:
        return f"{title.partition(': ')[2].lower().replace(' ', '-')}-{number}"

    def _row(self, notice: Notice) -> dict[str, object]:
        return {
            "id": str(uuid.uuid5(uuid.NAMESPACE_URL, notice.key)),
            "slug": notice.key,
            "headline": notice.title,
            "standfirst": notice.paragraphs[0],
            "published_at": f"{notice.time.astimezone(dt.UTC):%Y-%m-%dT%H:%M:%SZ}",
        }

    def answer(self, request: Request) -> Reply:
        match request.method, *request.path.split("/")[1:]:
            case "GET", "api", "v2", "notices":
                cursors = [
                    base64.urlsafe_b64encode(n.key.encode()).decode().rstrip("=") for n in self._notices
                ]
                first = cursors.index(request.values["after"]) + 1 if "after" in request.values else 0
                end = first + max(1, min(int(request.values.get("limit", 8)), 20))
                meta = {"next_cursor": cursors[end - 1] if end < len(cursors) else None}
                return _json({"results": [self._row(n) for n in self._notices[first:end]], "meta": meta})
            case "GET", "api", "v2", "notices", key if notice := self._find(key):
                blocks = [{"type": "paragraph", "text": text} for text in notice.paragraphs]
                files = (
                    [{"label": "Download annex", "url": f"/media/{notice.file_name}"}] if notice.file else []
                )
                return _json({**self._row(notice), "blocks": blocks, "documents": files})
            case _, "api", *_:
                return _json({"error": "Not found"}, 404)
            case "GET", "media", _:
                return self._upload(request.path)
            case "GET", "assets", _:
                return self._static(request.path)
        return Reply(self._render("index.html").encode())


class Maritime(AppSite):
    """A maritime bureau's site runs on jQuery and layui, and has two columns."""

    name, folder, topics, count = "jquery-layui", "msa", content.MARITIME, 60

    def _key(self, number: int, title: str, time: dt.datetime) -> str:
        return f"{self._chance.getrandbits(128):032x}"

    def _column(self, *, warnings: bool) -> list[Notice]:
        """Two in five of the first notices are navigational warnings."""
        numbered = reversed(list(enumerate(reversed(self._notices))))
        return [notice for n, notice in numbered if (n % 5 in (1, 3) and n < self.count) == warnings]

    def _row(self, notice: Notice) -> dict[str, object]:
        return {"ID": notice.key, "BT": notice.title, "FBRQ": notice.milliseconds}

    def answer(self, request: Request) -> Reply:
        values, path = request.values, "/index.html" if request.path == "/" else request.path
        titles = {
            "/index.html": "首页",
            "/tzgg.html": "通知公告",
            "/hxjg.html": "航行警告",
            "/detail.html": "信息详情",
        }
        match request.method, path:
            case "GET", _ if path in titles:
                return self._page(titles[path], self._render(path[1:]))
            case "POST", "/cms/article/queryList.do":
                page, size = int(values["page"]), int(values["limit"])
                rows = [self._row(n) for n in self._column(warnings=values["lmdm"] != "tzgg")]
                return _json(
                    {"code": 0, "msg": "", "count": len(rows), "data": rows[(page - 1) * size : page * size]}
                )
            case "GET", "/cms/warning/more.do":
                page, found = int(values["p"]), self._column(warnings=True)
                rows = [{"id": n.key, "name": n.title, "rq": f"{n.time:%Y/%m/%d}"} for n in found]
                return _json({"pages": math.ceil(len(rows) / 6), "list": rows[(page - 1) * 6 : page * 6]})
            case "POST", "/cms/article/getInfo.do":
                if not (notice := self._find(values.get("id", ""))):
                    return _json({"code": 1, "msg": "信息不存在"})
                files = [{"MC": "作业安排", "LJ": f"/upload/{notice.file_name}"}] if notice.file else []
                return _json({"code": 0, "data": {**self._row(notice), "NR": notice.html, "FJ": files}})
            case "GET", _ if path.startswith("/upload/"):
                return self._upload(path)
        return self._static(path)


class Terminal(AppSite):
    """A container terminal's site runs on jQuery and DataTables, and has a ship schedule."""

    name, folder, topics, count = "jquery-datatables", "terminal", content.PORT, 53

    def __init__(self, dist: Path) -> None:
        super().__init__(dist)
        self._ships = []
        for n in range(34):
            berthed = content.ago(0) + dt.timedelta(hours=4 * n)
            name = self._chance.choice("远澜瑞锦恒") + self._chance.choice(
                ("海之星", "通快航", "洋明珠", "达先锋")
            )
            times = [f"{time:%Y-%m-%d %H:%M}" for time in (berthed, berthed + dt.timedelta(hours=14))]
            self._ships.append([name, self._word("row"), f"{n % 5 + 1}号泊位", *times])

    def _key(self, number: int, title: str, time: dt.datetime) -> str:
        return f"/news/{time:%Y%m}/{3000 + number * 7 + self._chance.randrange(7)}.html"

    def _table(self, values: dict[str, Any], rows: list[Any]) -> Reply:
        first, size = int(values.get("start", 0)), int(values.get("length", 10))
        counts = {"recordsTotal": len(rows), "recordsFiltered": len(rows)}
        return _json({"draw": int(values.get("draw", 0)), **counts, "data": rows[first : first + size]})

    def answer(self, request: Request) -> Reply:
        values = request.values
        match request.method, request.path:
            case "GET", "/":
                return self._page("首页", "<p>砚湾集装箱码头拥有五个深水泊位，全年提供装卸和堆存服务。</p>")
            case "GET", "/Notice":
                return self._page("客户公告", self._render("notices.html"))
            case "GET", "/Notice/GetData":
                rows = [
                    {"Subject": n.title, "Url": n.key, "CreateDate": f"/Date({n.milliseconds})/"}
                    for n in self._notices
                ]
                return self._table(values, rows)
            case "GET", "/Schedule":
                first, last = (f"{content.ago(days):%Y-%m-%d}" for days in (0, -7))
                return self._page("船期查询", self._render("schedule.html", first=first, last=last))
            case "POST", "/Schedule/Query":
                ships = [ship for ship in self._ships if values["EtbFrom"] <= ship[3][:10] <= values["EtbTo"]]
                return self._table(values, [ship for ship in ships if values.get("Vessel", "") in ship[0]])
            case "GET", path if notice := self._find(path):
                link = (
                    f'<p>附件：<a href="/UploadFiles/{notice.file_name}">点击下载</a></p>'
                    if notice.file
                    else ""
                )
                return self._page(notice.title, f"<p>发布时间：{notice.time:%Y-%m-%d}</p>{notice.html}{link}")
            case "GET", path if path.startswith("/UploadFiles/"):
                return self._upload(path)
        return self._static(request.path)


class Customs(AppSite):
    """A customs house's phone site runs on Vue 3 and Vant, with a session cookie and a CSRF token."""

    name, folder, topics, count = "vue-vant", "customs", content.CUSTOMS, 56

    def __init__(self, dist: Path) -> None:
        self._tokens: dict[str, str] = {}
        super().__init__(dist)

    def _key(self, number: int, title: str, time: dt.datetime) -> str:
        return f"GG{time:%Y}-{number:04}"

    def _row(self, notice: Notice) -> dict[str, object]:
        time = notice.time
        return {
            "docNo": notice.key,
            "docName": notice.title,
            "issued": f"{time.year}年{time.month}月{time.day}日",
        }

    def answer(self, request: Request) -> Reply:
        cookie = SimpleCookie(request.headers.get("Cookie", "")).get("customs_session")
        session = cookie.value if cookie and cookie.value in self._tokens else ""
        match request.method, request.path:
            case "GET", "/":
                session = session or secrets.token_hex(16)
                token = self._tokens.setdefault(session, secrets.token_hex(20))
                headers = {"Set-Cookie": f"customs_session={session}; Path=/; HttpOnly; SameSite=Lax"}
                return Reply(self._render("index.html", token=token).encode(), headers=headers)
            case "POST", _ if not session or request.headers.get("X-CSRF-TOKEN") != self._tokens[session]:
                return _json({"message": "CSRF token mismatch."}, 419)
            case "POST", "/h5/bulletin/feed":
                first = int(request.values["paging"]["offset"])
                end = first + int(request.values["paging"]["size"])
                items = [self._row(n) for n in self._notices[first:end]]
                return _json(
                    {"success": True, "result": {"items": items, "hasMore": end < len(self._notices)}}
                )
            case "GET", "/h5/bulletin/view" if notice := self._find(request.values["docNo"]):
                files = [{"label": "办理指引", "path": f"/storage/{notice.file_name}"}] if notice.file else []
                return _json(
                    {
                        "success": True,
                        "result": {**self._row(notice), "richText": notice.html, "annex": files},
                    }
                )
            case "GET", path if path.startswith("/storage/"):
                return self._upload(path)
        return self._static(request.path)


def start() -> list[AppSite]:
    """Builds the front ends if need be, and serves each site on a free port."""
    dist = build()
    return [Port(dist), Authority(dist), Maritime(dist), Terminal(dist), Customs(dist)]


if __name__ == "__main__":
    for site in start():
        print(site.name, site.seed, flush=True)
    threading.Event().wait()
