"""One served home: a public topic of pages, files and records, and a private one."""

import asyncio

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.support.files import pdf, write_all
from tests.support.serving import PASSWORD, serving
from tests.support.sites import Reply, Site, page
from tests.support.tables import article, berths, table, tariff

NAME = "湾口港作业包干费办法"
HEADERS = ("序号", "船名", "英文船名", "泊位", "吨位", "计划靠泊")
ATTACHED = '<p>附件：<a href="/rates.pdf">插电费率表.pdf</a></p></div>'
PAGES = {
    "/2018": tariff(NAME, "湾港规〔2018〕7号", "2018年5月1日", 300, "2018-04-10").replace("</div>", ATTACHED),
    "/2023": tariff(
        f"关于修订印发《{NAME}》的通知",
        "湾港规〔2023〕1号",
        "2023年3月1日",
        250,
        "2023-02-10",
        f"《{NAME}》（湾港规〔2018〕7号）同时废止。",
    ),
    "/old": article("3月1日靠泊计划", table(HEADERS, berths("2025-03-02")), "2025-03-01"),
    "/new": article("3月2日靠泊计划", table(HEADERS, berths("2025-03-04", 8)), "2025-03-02"),
    "/rates.pdf": Reply(pdf("Reefer plug rates"), content_type="application/pdf"),
}


def clauses(count):
    return "\n\n".join(f"Clause c{n}x binds the master of each vessel in the roads." for n in range(count))


FILES = {
    "dues.txt": "Wharfage is due on <all> cargo & stores.",
    "byelaws.txt": clauses(1500),  # of two parts, and too short to be stored in passages
    "code.txt": clauses(5000),
    "章程.txt": "\n\n".join(f"船舶在锚地停泊时应当保持值守，编号z{n}x。" for n in range(1500)),
}


@pytest.fixture(scope="package")
def port(open_home, tmp_path_factory):
    folder = tmp_path_factory.mktemp("vault")
    site = Site(
        {"/": page("Index", links=list(PAGES)[:-1], head='<meta name="robots" content="noindex">'), **PAGES}
    )
    with open_home(tmp_path_factory.mktemp("home")) as engine:
        engine.run(site.url, public=True, title="Wankou")
        site.close()
        engine.add("ports", write_all(folder / "papers", FILES))
        tugs = "tug,pull\n" + "".join(f"Petrel{n},{n}\n" for n in range(1500))
        engine.add("ports", write_all(folder / "fleet", {"tugs.csv": tugs}), rows=True)
        engine.add("merger", write_all(folder / "board", {"terms.txt": "The takeover of Gannet."}))
        engine.accounts.add("ann", PASSWORD, is_admin=True)
        engine.accounts.add("li", PASSWORD, topics=["merger"])
        yield engine


@pytest.fixture(scope="package")
def server(port):
    with serving(port) as running:
        yield running


@pytest.fixture
def call(server):
    """Calls a tool over HTTP with the SDK's client, which checks the answer against the tool's schema."""

    async def called(tool, token, arguments):
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"} if token else {}) as http,
            Client(streamable_http_client(f"{server.url}/mcp", http_client=http)) as client,
        ):
            result = await client.call_tool(tool, arguments)
        return result.content[0].text if result.is_error else result.structured_content

    return lambda tool, token=None, **arguments: asyncio.run(called(tool, token, arguments))
