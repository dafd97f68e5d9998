import threading
from contextlib import contextmanager

import httpx
from selectolax.lexbor import LexborHTMLParser

from longline.web.server import Server
from tests.support.sites import PATIENCE, wait_until


def serving(engine, host=None):
    return running(Server(engine, host, port=0))


@contextmanager
def running(server):
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        yield server
    finally:
        server.stop()
        thread.join()


PASSWORD = "slack water"


def hidden_in(answer):
    nodes = LexborHTMLParser(answer.text).css("input[type=hidden]")
    return {
        node.attributes["name"]: node.attributes["value"]
        for node in nodes
        if node.attributes["name"] == "csrf"
    }


def values_in(answer, selector="main form[method=post]"):
    """Return what a browser would send of a page's form."""
    form, values = LexborHTMLParser(answer.text).css_first(selector), {}
    for node in form.css("input[name], textarea, select"):
        attributes = node.attributes
        if attributes.get("type") == "checkbox":
            values |= {attributes["name"]: attributes.get("value", "on")} if "checked" in attributes else {}
        else:
            chosen = node.css_first("option[selected]") or node.css_first("option") or node
            values[attributes["name"]] = (
                node.text() if node.tag == "textarea" else chosen.attributes.get("value") or ""
            )
    return values


class Tab(httpx.Client):
    """A browser without scripts."""

    def __init__(self, server, user=None, **options):
        super().__init__(
            base_url=f"http://127.0.0.1:{server.port}", follow_redirects=True, timeout=PATIENCE, **options
        )
        if user:
            self.post("/sign-in", data={"name": user, "password": PASSWORD}).raise_for_status()
            self.headers["X-CSRF-Token"] = hidden_in(self.get("/"))["csrf"]

    def submit(self, path, changes):
        """Send the page's settings form with the values that it shows, but for `changes`."""
        values = values_in(self.get(path))
        return self.post(
            path, data={name: value for name, value in (values | changes).items() if value is not None}
        )

    def finished(self, job, patience=PATIENCE):
        path = f"/api/topics/{job['topic_name']}/jobs/{job['id']}"
        return wait_until(
            lambda: (now := self.get(path).json())["state"] not in ("queued", "running") and now, patience
        )
