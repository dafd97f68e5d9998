"""Adding a large table of short records: the speed, the room on disk and the memory.

    python -m benchmarks.records [--rows 300000] [--source csv|jsonl|db] [--english] [--no-key] [--keywords]

The rows are made-up calls of ships. They are added, then added again with one in a thousand changed.
"""

import argparse
import csv
import json
import random
import sqlite3
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import tomlkit

from benchmarks.harness import TOPIC, watch

CHINESE = {
    "header": "编号 船名 航次 泊位 靠泊时间 货类 吨数 代理 上一港".split(),
    "firms": "长荣 中远 海丰 东方 达飞 万海 阳明 新海 华洋 南星".split(),
    "names": "荣耀 之星 宁波 青岛 先锋 和平 远航 明珠 天津 厦门 希望 长城".split(),
    "cargoes": "集装箱 铁矿石 原油 煤炭 粮食 钢材 液化天然气 汽车".split(),
    "agents": "外轮代理有限公司 联合船务代理 华港国际船舶代理 远洋船务".split(),
    "ports": "上海 釜山 新加坡 鹿特丹 洛杉矶 高雄 横滨 汉堡".split(),
}
ENGLISH = {
    "header": "id vessel voyage berth eta cargo tons agent last_port".split(),
    "firms": ["Ever ", "Cosco ", "Pacific ", "Nordic ", "Ocean ", "Golden ", "Star ", "Cape "],
    "names": "Glory Pioneer Harmony Trader Spirit Horizon Voyager Fortune Pearl Express".split(),
    "cargoes": ["containers", "iron ore", "crude oil", "coal", "grain", "steel coils", "vehicles"],
    "agents": ["Harbour Agencies Ltd", "United Shipping", "Seaway Marine Services", "Portside"],
    "ports": ["Shanghai", "Busan", "Singapore", "Rotterdam", "Los Angeles", "Hamburg"],
}
CHANGED_EVERY = 1000


def calls(words, count, has_key, version):
    """Yield rows as dicts. Each version has other weights in a few of them."""
    draw = random.Random(1)
    for number in range(count):
        cells = (
            f"C{number:07}",
            f"{draw.choice(words['firms'])}{draw.choice(words['names'])} {draw.randrange(1, 40)}",
            f"{draw.randrange(1000):03}{draw.choice('EWNS')}",
            f"B{draw.randrange(1, 60)}",
            f"{datetime(2024, 1, 1, tzinfo=UTC) + timedelta(minutes=draw.randrange(1_000_000)):%Y-%m-%d %H:%M}",
            draw.choice(words["cargoes"]),
            draw.randrange(500, 200_000) + version * (number % CHANGED_EVERY == 0),
            draw.choice(words["agents"]),
            draw.choice(words["ports"]),
        )
        yield dict(list(zip(words["header"], cells, strict=True))[not has_key :])


def write_source(path, rows):
    """Write the rows as the path's suffix says, and return the file's size."""
    first = next(rows)
    rows = (row for part in ([first], rows) for row in part)
    if path.suffix == ".db":
        path.unlink(missing_ok=True)
        with closing(sqlite3.connect(path)) as database, database:
            database.execute(f"CREATE TABLE calls ({', '.join(first)})")
            values = (tuple(row.values()) for row in rows)
            database.executemany(f"INSERT INTO calls VALUES ({', '.join('?' * len(first))})", values)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            if path.suffix == ".jsonl":
                file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
            else:
                writer = csv.DictWriter(file, first)
                writer.writeheader()
                writer.writerows(rows)
    return path.stat().st_size


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=300_000)
    parser.add_argument("--source", choices=("csv", "jsonl", "db"), default="csv")
    for flag in ("--english", "--no-key", "--keywords"):
        parser.add_argument(flag, action="store_true")
    options = parser.parse_args()
    words = ENGLISH if options.english else CHINESE
    with TemporaryDirectory() as folder:
        home, source = Path(folder, "home"), Path(folder, f"calls.{options.source}")
        settings = {"keywords": words["cargoes"][:2] + words["ports"][:1]} if options.keywords else {}
        command = ["add", TOPIC, source, "--rows"]
        if options.source == "db":
            table = {"name": "calls", "url": f"sqlite:///{source}", "query": "SELECT * FROM calls"}
            settings["databases"], command = [table | {"key": words["header"][0]}], ["sync", TOPIC]
        (home / "topics").mkdir(parents=True)
        (home / "topics" / f"{TOPIC}.toml").write_text(tomlkit.dumps(settings), encoding="utf-8")
        for version, name in enumerate(("first", "again")):
            size = write_source(source, calls(words, options.rows, not options.no_key, version))
            seconds, cpu, peak, *_ = watch([sys.executable, "-m", "longline", "--home", home, *command], True)
            print(
                f"{name}: {options.rows / seconds:,.0f} rows a second, {cpu / options.rows * 1e6:.0f} µs of CPU a row, "
                f"{size_of(home) / options.rows:.0f} bytes a row ({size_of(home) / size:.1f} times the source's "
                f"{size / options.rows:.0f}), peak {peak / 2**20:.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main()
