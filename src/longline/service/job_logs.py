"""The jobs' log files. Each topic and kind of job has its own, since it has one process at a time."""

import shutil
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from longline.settings.home import Home
from longline.store.jobs import AnyJobKind, JobKind
from longline.system.busy_files import read_file


def log_path(home: Home, topic: str, kind: AnyJobKind) -> Path:
    """Return where a topic's jobs of one kind write their log, or the home's for its model."""
    return (home.models if kind == "model" else _folder(home, topic)) / f"{kind}.log"


def latest_lines(home: Home, topic: str, kind: JobKind, limit: int, containing: str = "") -> list[str]:
    """Return the newest lines that hold a text in any letter case, oldest first."""
    path, wanted = log_path(home, topic, kind), containing.casefold()
    found: list[str] = []
    for file in sorted(path.parent.glob(f"{path.name}*")):  # the present one, then .1, .2
        if len(found) < limit:
            with suppress(FileNotFoundError):  # it is being rotated
                lines = read_file(file).decode(errors="replace").splitlines()
                found = [line for line in lines if wanted in f"{line}\n{unquote(line)}".casefold()] + found
    return found[-limit:]


def delete_logs(home: Home, topic: str) -> None:
    """Delete all of a topic's logs."""
    # On Windows and macOS, the folder's name may lead to the logs of a topic that is spelled in another case.
    if topic in (each.name for each in _folder(home, topic).parent.glob("*")):
        shutil.rmtree(_folder(home, topic), ignore_errors=True)


def _folder(home: Home, topic: str) -> Path:
    return home.data / "logs" / home.topic_path(topic).stem  # `topic_path` refuses a name that is a path
