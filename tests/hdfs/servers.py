"""A real HDFS on loopback: an active and a standby NameNode, and three DataNodes.

It keeps Hadoop's defaults of three copies, and of ten minutes before a silent DataNode counts as dead.
"""

import getpass
import json
import os
import random
import shutil
import signal
import socket
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from urllib.request import ProxyHandler, Request, build_opener

from tests.hdfs.programs import JARS, JAVA
from tests.support.sites import wait_until

NAMENODES = ["nn1", "nn2"]
DATANODES = ["dn1", "dn2", "dn3"]
SCHEMES = ["webhdfs", "hdfs"]
USER = "crawler"  # an ordinary user, who owns /longline and nothing else
PATIENCE = 180
ENVIRONMENT = dict(os.environ)  # before the hdfs:// client puts its user there
JVM = ["-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Djava.net.preferIPv4Stack=true"]


class Hdfs:
    def __init__(self, folder):
        self.folder, self.processes, self.active = folder, {}, "nn1"
        self._ports = free_ports([(node, scheme) for node in NAMENODES + DATANODES for scheme in SCHEMES])

    def address(self, node, scheme="webhdfs"):
        return f"127.0.0.1:{self._ports[node, scheme]}"

    def url(self, scheme, path, nodes=NAMENODES):
        return f"{scheme}://{USER}@{','.join(self.address(node, scheme) for node in nodes)}{path}"

    def up(self):
        self._configure()
        self._java("nn1", "server.namenode.NameNode", "-format", "-force").wait()
        shutil.copytree(self.folder / "nn1/dfs/name", self.folder / "nn2/dfs/name")
        self.mend()
        self.call("PUT", "/longline", "op=MKDIRS")
        self.call("PUT", "/longline", f"op=SETOWNER&owner={USER}")

    def down(self):
        for node in list(self.processes):
            self.kill(node)

    def kill(self, node):
        (process := self.processes.pop(node)).kill()
        process.wait()

    @contextmanager
    def frozen(self, node):
        """The node keeps its connections and takes new ones, but answers nothing."""
        self.processes[node].send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.processes[node].send_signal(signal.SIGCONT)

    def mend(self):
        """Start whatever is not running, and wait until all is well."""
        started = [node for node in NAMENODES + DATANODES if node not in self.processes]
        for node in started:
            program = "server.namenode.NameNode" if node in NAMENODES else "server.datanode.DataNode"
            self.processes[node] = self._java(node, program)
        for node in started:
            self._wait_until(lambda node=node: self._is_ready(node))
        if self.active in started:
            self.activate(self.active)

    def activate(self, node):
        assert (
            self._java("admin", "tools.DFSHAAdmin", "-transitionToActive", "--forceactive", node).wait() == 0
        )
        self.active = node
        self._wait_until(lambda: not self.bean(node, "NameNode,name=NameNodeInfo")["Safemode"])

    def call(self, method, path, query):
        """Ask the active NameNode's WebHDFS, as the superuser."""
        return self._ask(self.active, f"/webhdfs/v1{path}?{query}&user.name={getpass.getuser()}", method)

    def bean(self, node, name):
        return self._ask(node, f"/jmx?qry=Hadoop:service={name}")["beans"][0]

    def _ask(self, node, target, method="GET"):
        request = Request(f"http://{self.address(node)}{target}", method=method)
        with build_opener(ProxyHandler({})).open(request, timeout=PATIENCE) as answer:
            return json.loads(answer.read() or "{}")

    def _is_ready(self, node):
        if node in NAMENODES:
            live = json.loads(self.bean(node, "NameNode,name=NameNodeInfo")["LiveNodes"])
            return sum(each["capacity"] > 0 for each in live.values()) == len(DATANODES)
        known = json.loads(self.bean(node, "DataNode,name=DataNodeInfo")["NamenodeAddresses"])
        return any(known.values()) and all(map(self._is_ready, NAMENODES))

    def _wait_until(self, condition):
        def holds():
            with suppress(OSError, LookupError):
                return condition()

        wait_until(holds, PATIENCE)

    def _java(self, node, program, *arguments):
        own = {"node": node, "web": "127.0.0.1:0", "data": "127.0.0.1:0"}
        if node in DATANODES:
            own |= {"web": self.address(node), "data": self.address(node, "hdfs")}
        command = [JAVA, *JVM, *(f"-D{key}={value}" for key, value in own.items())]
        command += ["-cp", f"{self.folder}/conf:{JARS}/*", f"org.apache.hadoop.hdfs.{program}", *arguments]
        with (self.folder / f"{node}.log").open("ab") as log:
            return subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=ENVIRONMENT
            )

    def _configure(self):
        settings = {
            "fs.defaultFS": "hdfs://tests",
            "hadoop.tmp.dir": f"{self.folder}/${{node}}",
            "dfs.nameservices": "tests",
            "dfs.ha.namenodes.tests": ",".join(NAMENODES),
            "dfs.ha.namenode.id": "${node}",
            "dfs.namenode.shared.edits.dir": (self.folder / "edits").as_uri(),
            "dfs.client.failover.proxy.provider.tests": (
                "org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider"
            ),
            "dfs.namenode.safemode.extension": 0,
            "dfs.datanode.hostname": "127.0.0.1",
            "dfs.datanode.address": "${data}",
            "dfs.datanode.http.address": "${web}",
            "dfs.datanode.ipc.address": "127.0.0.1:0",
            "dfs.heartbeat.interval": 1,
        }
        for node in NAMENODES:
            settings[f"dfs.namenode.rpc-address.tests.{node}"] = self.address(node, "hdfs")
            settings[f"dfs.namenode.http-address.tests.{node}"] = self.address(node)
        for path in ("edits", "conf/webapps/hdfs", "conf/webapps/datanode", "conf/webapps/static"):
            (self.folder / path).mkdir(parents=True)
        listed = "".join(
            f"<property><name>{name}</name><value>{value}</value></property>"
            for name, value in settings.items()
        )
        for name in ("core-site.xml", "hdfs-site.xml"):
            (self.folder / "conf" / name).write_text(f"<configuration>{listed}</configuration>")
        (self.folder / "conf/log4j.properties").write_text(
            "log4j.rootLogger=INFO,out\n"
            "log4j.appender.out=org.apache.log4j.ConsoleAppender\n"
            "log4j.appender.out.layout=org.apache.log4j.TTCCLayout\n"
        )


def free_ports(names):
    """Above the test cluster's, and below those that the system gives out, since nodes restart on them."""
    for base in random.sample(range(31100, 32700, 20), 50):
        ports = dict(zip(names, range(base, base + 20), strict=False))
        with suppress(OSError), ExitStack() as probes:
            for port in ports.values():
                probes.enter_context(socket.create_server(("127.0.0.1", port)))
            return ports
    raise OSError("no ports are free")
