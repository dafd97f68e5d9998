"""The demo's duty room: a page that stands in for a chat group and for a portal, and moves the demo on a day."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader

INBOX = "inbox"


@dataclass(slots=True)
class DutyRoom:
    """What the page shows, and what its button does."""

    move_on: Callable[[], None]
    url: str = ""
    server_url: str = ""  # of the search site
    is_tomorrow: bool = False
    messages: list[dict[str, Any]] = field(default_factory=list)


class DutyRoomHandler(BaseHTTPRequestHandler):
    """Shows the page, takes the messages that are sent to it, and answers its button."""

    def __init__(self, room: DutyRoom, *arguments: Any) -> None:
        self._room = room
        super().__init__(*arguments)

    def do_GET(self) -> None:
        templates = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True)
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(templates.get_template("duty_room.html").render(room=self._room).encode())

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        if self.path == f"/{INBOX}":
            self._room.messages.append(json.loads(body))
            self.send_response(204)
        else:
            self._room.move_on()
            self._room.is_tomorrow = True
            self.send_response(303)
            self.send_header("Location", "/")
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass
