"""Homes whose backends are the test cluster's."""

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
    (home / "longline.toml").write_text(text := tomlkit.dumps({"backends": chosen}))
    try:
        yield cluster
    finally:
        (home / "longline.toml").write_text(text)
        if "index" in backends:
            with Longline(home) as engine:
                for topic in engine.topics():
                    engine.runtime.topic(topic).erase_indexes()
        cluster.sql(f"DROP DATABASE {name} WITH (FORCE)")
