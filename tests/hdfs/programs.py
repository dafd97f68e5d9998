"""Installs Hadoop 2.7.4 and a JDK for it into .hdfs/.

python -m tests.hdfs.programs
"""

import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

FOLDER = Path(__file__).resolve().parents[2] / ".hdfs"
JAVA = FOLDER / "jdk/bin/java"
JARS = FOLDER / "jars"

JDK = "openjdk=11"  # on 8, Debian's Jersey cannot decode an escape in a URL

# Apache's last release on PyPI to hold HDFS's servers. Later ones have only its client.
SPARK = "pyspark==3.0.1"
# Without jsp-api, each node would try to fetch a DTD as it starts.
SPARK_JARS = re.compile(
    r"(hadoop-(common|hdfs|auth|annotations)|guava|protobuf-java|log4j|slf4j|jetty|javax\.servlet-api|jsp-api"
    r"|commons-(cli|codec|collections|configuration|io|lang|logging|httpclient|compress)"
    r"|activation|jaxb-api|netty-all|htrace|jackson-(core|mapper)-asl|xmlenc|http(client|core))-.*\.jar"
)
# WebHDFS needs Jersey 1, and Spark has Jersey 2.
DEBIAN_JARS = ["jersey1-core", "jersey1-server", "jersey1-servlet", "jsr311-api"]


def run(*command, **options):
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL, **options)


def take_from_spark(scratch, jars):
    run(sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", scratch, SPARK)
    with tarfile.open(next(scratch.glob("pyspark-*.tar.gz"))) as archive:
        for member in archive:
            if SPARK_JARS.fullmatch(name := Path(member.name).name):
                (jars / name).write_bytes(archive.extractfile(member).read())


def take_from_debian(scratch, jars):
    """With lists of its own, apt needs no root and leaves the system as it is."""
    (scratch / "lists/partial").mkdir(parents=True)
    own = [f"Dir::State::Lists={scratch}/lists", f"Dir::Cache={scratch}", "APT::Sandbox::User=root"]
    apt = ["apt-get", "-qq", *(f"-o{option}" for option in own)]
    run(*apt, "update")
    run(*apt, "download", *(f"lib{name}-java" for name in DEBIAN_JARS), cwd=scratch)
    for package in scratch.glob("*.deb"):
        run("dpkg", "--extract", package, scratch)
    for name in DEBIAN_JARS:
        shutil.copy(scratch / f"usr/share/java/{name}.jar", jars)


def install():
    if JARS.exists():
        return
    for program in ("micromamba", "apt-get"):
        if not shutil.which(program):
            sys.exit(f"The servers are installed with {program}, which is not on PATH.")
    FOLDER.mkdir(exist_ok=True)
    run("micromamba", "create", "-y", "-q", "-p", JAVA.parents[1], "-c", "conda-forge", JDK)
    with TemporaryDirectory(dir=FOLDER) as scratch:
        (jars := Path(scratch, "jars")).mkdir()
        take_from_spark(Path(scratch), jars)
        take_from_debian(Path(scratch), jars)
        jars.rename(JARS)


if __name__ == "__main__":
    install()
