"""Dask workers on machines of their own: network namespaces around a hub, from which the home cannot be seen.

The coordinator, the scheduler and the sites are in the hub, and the test cluster's servers are relayed into it.
"""

import ctypes
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from longline.runner.control import start_thread
from tests.cluster.servers import wait_for
from tests.support.relays import relay
from tests.support.sites import Site

HUB, SITES = "10.77.0.1", "10.77.0.100"
SWITCH, NOBODY = "02:00:00:00:77:01", "02:00:00:00:77:99"
WORKERS = {"east": "10.77.0.2", "west": "10.77.0.3"}
NETWORK_NAMESPACE = 0x40000000  # CLONE_NEWNET
# So that Dask keeps a worker that is cut off for longer than a lease lasts.
PATIENT_DASK = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__TCP": "300s"}


def ip(*arguments):
    subprocess.run(["ip", *arguments], check=True)


class Machines(ExitStack):
    """The machines for a home that has the test cluster's backends."""

    def __init__(self, cluster, harbour, folder):
        super().__init__()
        self.folder, self._cluster, self._harbour = folder, cluster, harbour
        self._prefix = f"longline-{uuid4().hex[:8]}-"
        self._home = folder / "coordinator"

    def up(self):
        self._wire()
        for name in ("postgresql", "s3", "solr-1", "solr-2"):
            port = self._cluster.port(name)
            self.enter_context(relay(self.in_hub(socket.create_server, (HUB, port)), port))
        self._home.mkdir(parents=True)
        settings = (self._harbour.home.path / "longline.toml").read_text()
        (self._home / "longline.toml").write_text(settings.replace("127.0.0.1", HUB))
        for shared in ("topics", "data"):
            (own := self._harbour.home.path / shared).mkdir(exist_ok=True)
            (self._home / shared).symlink_to(own)
        dask, quiet = [sys.executable, "-m", "dask"], ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        port = self._cluster.port("scheduler")
        self._start("hub", [*dask, "scheduler", "--host", HUB, "--port", port, *quiet])
        for name, address in WORKERS.items():
            options = ["--host", address, "--nthreads", 1, "--no-nanny", *quiet]
            worker = shlex.join(map(str, [*dask, "worker", f"tcp://{HUB}:{port}", *options]))
            alone = f"hostname {name} && mount -t tmpfs none {shlex.quote(str(self._home))} && exec {worker}"
            self._start(name, ["unshare", "--uts", "--mount", "sh", "-c", alone])
        wait_for(
            lambda: (self.folder / "hub.log").read_text().count("Starting worker compute") == len(WORKERS)
        )

    def serve(self, pages):
        site = self.in_hub(lambda: Site(pages, hostname=SITES, address=SITES))
        self.callback(site.close)
        return site

    def longline(self, *arguments):
        """Start a command in the hub. Its output goes to coordinator.log."""
        return self._start(
            "hub", [sys.executable, "-m", "longline", "--home", self._home, *arguments], "coordinator"
        )

    @contextmanager
    def cut_off(self, worker):
        """Lose all that a worker sends to the scheduler and the backends. It still reaches the sites."""
        neighbours = "-n", self._prefix + worker, "neighbour", "replace", HUB, "dev", "eth0", "lladdr"
        ip(*neighbours, NOBODY)
        yield
        ip(*neighbours, SWITCH)

    def _wire(self):
        hub = self._prefix + "hub"
        for name in ("hub", *WORKERS):
            ip("netns", "add", self._prefix + name)
            self.callback(ip, "netns", "delete", self._prefix + name)
            ip("-n", self._prefix + name, "link", "set", "lo", "up")
        ip("-n", hub, "link", "add", "switch", "address", SWITCH, "up", "type", "bridge")
        for address in (HUB, SITES):
            ip("-n", hub, "address", "add", f"{address}/24", "dev", "switch")
        for name, address in WORKERS.items():
            own = self._prefix + name
            ip("-n", hub, "link", "add", name, "up", "type", "veth", "peer", "name", "eth0", "netns", own)
            ip("-n", own, "address", "add", f"{address}/24", "dev", "eth0")
            ip("-n", own, "link", "set", "eth0", "up")
            ip("-n", hub, "link", "set", name, "master", "switch")

    def in_hub(self, function, *arguments):
        """Call a function on a thread in the hub. The sockets that it opens stay there."""

        def call():
            with Path("/run/netns", self._prefix + "hub").open() as namespace:
                assert ctypes.CDLL(None).setns(namespace.fileno(), NETWORK_NAMESPACE) == 0
            return function(*arguments)

        return start_thread(call).result()

    def _start(self, machine, command, name=None):
        (own := self.folder / machine).mkdir(exist_ok=True)
        with (self.folder / f"{name or machine}.log").open("ab") as log:
            process = subprocess.Popen(
                ["ip", "netns", "exec", self._prefix + machine, *map(str, command)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=own,
                env=os.environ | PATIENT_DASK | {"HOME": str(own), "DASK_TEMPORARY_DIRECTORY": str(own)},
                start_new_session=True,
            )
        self.callback(_end, process)
        return process


def _end(process):
    if process.poll() is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def can_make_machines():
    return (
        bool(shutil.which("ip")) and subprocess.run(["unshare", "--net", "true"], check=False).returncode == 0
    )
