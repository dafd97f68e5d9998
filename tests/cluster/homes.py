"""Homes whose backends are the test cluster's."""

import tomllib
from contextlib import contextmanager
from uuid import uuid4

import tomlkit

from longline import Longline
from tests.cluster.servers import Cluster

ALL = ("workers", "database", "originals", "index")


@contextmanager
def use_cluster(home, backends):
    """Name these backends in the home's settings, with a database and a folder of its own."""
    cluster, name = Cluster(), f"home_{uuid4().hex[:12]}"
    cluster.sql(f"CREATE DATABASE {name}")
    chosen = {
        key: value for key, value in cluster.backends(name, name).items() if key.partition("_")[0] in backends
    }
    home.mkdir(parents=True, exist_ok=True)
    path = home / "longline.toml"
    others = tomllib.loads(path.read_text()) if path.exists() else {}
    path.write_text(text := tomlkit.dumps(others | {"backends": chosen}))
    try:
        yield cluster
    finally:
        path.write_text(text)
        if "index" in backends:
            with Longline(home) as engine:
                for topic in engine.topics():
                    engine.runtime.topic(topic).erase_indexes()
        cluster.sql(f"DROP DATABASE {name} WITH (FORCE)")
