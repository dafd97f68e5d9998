"""The demo's topic, in a home of its own that is removed afterwards."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from longline.demo.duty_room import INBOX, DutyRoom, DutyRoomHandler
from longline.demo.web import demo_web, on_loopback
from longline.engine import Longline
from longline.settings.home import Home

TOPIC = "ports"

_SETTINGS = """\
title = "港口物流 Port logistics"
seeds = {seeds}
keywords = [
    "港口", "集装箱^2", "码头", "船舶", "航运", "泊位", "物流", "船期",
    "port", "container^2", "terminal", "vessel", "cargo", "berth",
]
synonyms = [["集装箱", "货柜"], ["reefer", "refrigerated container"]]
dictionary = ["海铁联运", "船边直提", "蓝屿港"]
public = true

[categories]
"船期" = ["班轮", "航次", "sailing schedule"]
"通知" = ["须知", "封航", "closure"]
"冷链" = ["冷藏箱", "reefer"]
"市场" = ["运价", "吞吐量", "转运量"]

[[subscriptions]]
name = "封航"
query = "封航"
to = [{inbox}]
language = "zh"

[[subscriptions]]
name = "远帆7"
query = "远帆7"
to = [{inbox}]

[crawl]
delay = 0.05  # these sites are our own
"""
_HOME_SETTINGS = """\
server.embed_origins = [{portal}]

[[channels]]
name = "Duty room 值班群"
to = [{inbox}]
topics = ["*"]
"""


class Demo(NamedTuple):
    """A temporary home whose topic has not been crawled yet, and the page to which its news goes."""

    engine: Longline
    duty_room: DutyRoom


@contextmanager
def running_demo() -> Iterator[Demo]:
    """Serve the demo's sites and its duty room, and yield a home that is set up for them."""

    def move_on() -> None:
        web.publish(is_tomorrow=True)
        engine.crawl(TOPIC, refresh=True)

    room = DutyRoom(move_on)
    with (
        TemporaryDirectory(prefix="longline-demo-", ignore_cleanup_errors=True) as folder,
        demo_web(Path(folder, "sites")) as web,
        on_loopback(partial(DutyRoomHandler, room)) as room.url,
    ):
        values = {"seeds": web.seeds, "portal": room.url, "inbox": room.url + INBOX}
        quoted, home = {key: json.dumps(each) for key, each in values.items()}, Home(Path(folder, "home"))
        home.topic_path(TOPIC).parent.mkdir(parents=True)
        home.topic_path(TOPIC).write_text(_SETTINGS.format_map(quoted), "utf-8")
        home.settings_path.write_text(_HOME_SETTINGS.format_map(quoted), "utf-8")
        with Longline(home.path) as engine:
            yield Demo(engine, room)
