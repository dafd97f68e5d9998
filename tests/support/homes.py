"""A home under test, with short ways to write its topics and look into it."""

import json
import os
import subprocess
import sys

import tomlkit

from longline import Longline
from longline.runtime import Runtime
from tests.support.sites import PATIENCE
from tests.support.systems import OWN_CONSOLE

TOPIC = "ports"
SCAN = """
import gzip, pathlib, sys
files = [path for path in pathlib.Path(sys.argv[1]).rglob("*") if path.is_file()]
contents = (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes() for path in files)
print(any(bytes.fromhex(sys.argv[2]) in content for content in contents))
"""


class Harbour(Longline):
    def write(self, *seeds, name=TOPIC, crawl=None, **settings):
        path = self.home.topic_path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        table = {"seeds": list(seeds), **settings, "crawl": {"delay": 0, **(crawl or {})}}
        path.write_text(tomlkit.dumps(table), encoding="utf-8")

    def run(self, *seeds, name=TOPIC, **settings):
        self.write(*seeds, name=name, **settings)
        return self.crawl(name)

    def opened(self, name=TOPIC):
        return Runtime(self.home).topic(name)

    def kept(self, name=TOPIC):
        return sorted(path_of(row["url"]) for row in self.documents(name))

    def found(self, query, name=TOPIC, **options):
        """The paths of the full matches, best first."""
        return [path_of(hit.url) for hit in self.search(name, query, **options).hits if not hit.partial]

    def outcome(self, url, name=TOPIC):
        return self.why(name, url).outcome

    def is_on_disk(self, text):
        """Whether any file of the home's data holds the text, packed as an original or plain."""
        # In another process: closing a database's file here would drop this one's locks on it.
        command = [sys.executable, "-S", "-c", SCAN, self.home.data, text.encode().hex()]
        return subprocess.check_output(command, text=True).strip() == "True"

    def start(self, *arguments, **environment):
        return subprocess.Popen(
            [sys.executable, "-m", "longline", *arguments],
            env={
                **os.environ,
                "LONGLINE_HOME": str(self.home.path),
                "PYTHONIOENCODING": "utf-8",
                **environment,
            },
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            creationflags=OWN_CONSOLE,
        )

    def command(self, *arguments, **environment):
        with self.start(*arguments, **environment) as process:
            try:
                output, errors = process.communicate(timeout=2 * PATIENCE)
            finally:
                process.kill()
        return subprocess.CompletedProcess(arguments, process.returncode, output, errors)

    def json(self, *arguments, **environment):
        done = self.command(*arguments, "--json", **environment)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)


def path_of(url):
    return "/" + url.split("/", 3)[3]
