"""Makes a topic's file from Nutch's seeds, URL filters, logins and properties."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import tomlkit

from longline.errors import SettingsError, UnreadableError
from longline.extract.xml import first_text, name_of, named, parse
from longline.maintenance.nutch.filters import Filters, read_filters
from longline.maintenance.nutch.logins import Logins
from longline.messages import Message, about
from longline.settings import files
from longline.settings.home import Home
from longline.settings.secrets import Secrets
from longline.settings.topic import TopicSettings
from longline.urls import parse_typed

_IN_CONF = ("regex-urlfilter.txt", "httpclient-auth.xml", "nutch-site.xml")
_PROPERTIES = {
    "fetcher.server.delay": ("delay", float),
    "fetcher.threads.per.queue": ("connections", int),
    "http.agent.name": ("user_agent", str),
}
_NAMES_A_HOST = re.compile(r"://[^/]*\w\\?\.\w")


@dataclass(slots=True)
class Import:
    """What an import from Nutch wrote, and what it left out."""

    path: Path
    seeds: int = 0
    filters: int = 0
    logins: int = 0
    secrets_path: Path | None = None
    left_out: list[Message] = field(default_factory=list)


def import_nutch(home: Home, topic: str, paths: Sequence[Path]) -> Import:
    """Write a new topic from Nutch's files or folders. A file's kind is told from its content."""
    result = Import(home.topic_path(topic))
    if result.path.exists():
        raise SettingsError(
            Message(
                "nutch-topic-exists",
                "{path} exists already; choose another name for the topic",
                path=result.path,
            )
        )
    home.check_name_is_free(topic)
    seeds: list[str] = []
    crawl: dict[str, Any] = {}
    filters, logins, roots = Filters(), Logins(topic), {}
    for path in dict.fromkeys(each for given in paths for each in _files_in(given)):
        text = files.read_text(path)
        if text.lstrip().startswith("<"):
            roots[path] = _parse(text, path)
        elif "urlfilter" not in path.name.lower() and not re.search(r"^\s*[+-]\S", text, re.MULTILINE):
            seeds += _read_seeds(text, path.name, result.left_out)
        elif filters.imported:
            result.left_out.append(
                Message(
                    "nutch-second-filter-file", "{file}: only one file of URL filters is read", file=path.name
                )
            )
        else:
            filters = read_filters(text, path.name)
    if not (seeds := list(dict.fromkeys(seeds))):
        raise SettingsError(
            Message("nutch-no-seeds", "no seed was found; name the seed list too, such as urls/seed.txt")
        )
    for path, root in roots.items():
        if name_of(root).lower() == "configuration":
            crawl |= _read_properties(root, path.name, result.left_out)
        else:
            logins.read(root, path.name, seeds)

    crawl |= {key: patterns for key in ("include", "exclude") if (patterns := getattr(filters, key))}
    if filters.include and all(map(_NAMES_A_HOST.search, filters.include)):
        crawl["scope"] = "web"  # the patterns set the bounds, as they did for Nutch
    else:
        result.left_out.append(
            Message(
                "nutch-other-sites",
                "links to other sites: the crawl stays on the seeds' sites, unless you set "
                'crawl.scope = "web"',
            )
        )
    table = {"seeds": seeds, "crawl": crawl, **({"logins": logins.entries} if logins.entries else {})}
    files.validate(TopicSettings, table, Message("nutch-files", "Nutch's files"))
    home.make_folder()
    if logins.secrets:
        secrets = Secrets(home.path)
        secrets.store(logins.secrets)
        result.secrets_path = secrets.path
    with files.atomic_write(result.path) as file:
        file.write(
            f"# A Longline topic, made from Nutch's files. Add keywords to focus it.\n{_as_toml(table)}".encode()
        )
    result.seeds, result.filters, result.logins = len(seeds), filters.imported, len(logins.entries)
    result.left_out += filters.left_out + logins.left_out
    return result


def _files_in(path: Path) -> Iterator[Path]:
    """Yield the files to import from a file, Nutch's own folder, its conf, or a folder of seed lists."""
    if not path.exists():
        raise SettingsError(Message("nutch-path-missing", "{path}: no such file or folder", path=path))
    if not path.is_dir():
        yield path
        return
    inside = sorted(each for each in path.iterdir() if not each.name.startswith("."))
    parts = [
        each for each in inside if each.is_dir() and each.name.lower() in ("conf", "urls", "seed", "seeds")
    ]
    known = [each for each in inside if each.name.lower() in _IN_CONF]
    lists = [
        each
        for each in inside
        if each.is_file() and (each.stem.lower() in ("seed", "seeds", "urls") or not (parts or known))
    ]
    yield from [*known, *lists, *(each for part in parts for each in _files_in(part))]


def _parse(text: str, path: Path) -> Element:
    try:
        return parse(text.encode("utf-8-sig"))
    except UnreadableError as error:
        raise SettingsError(about(path, error)) from None


def _read_seeds(text: str, name: str, left_out: list[Message]) -> Iterator[str]:
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        written, *metadata = line.split()
        try:
            if "." not in written and ":" not in written:
                raise ValueError(Message("nutch-seed-not-address", "it is not a web address"))
            yield parse_typed(written)
        except ValueError as error:
            left_out.append(
                Message(
                    "nutch-seed-left-out", "{file}, line {line}: {cause}", file=name, line=number, cause=error
                )
            )
            continue
        if metadata:
            left_out.append(
                Message(
                    "nutch-seed-metadata",
                    "{file}, line {line}: the seed's metadata, {metadata}",
                    file=name,
                    line=number,
                    metadata=" ".join(metadata),
                )
            )


def _read_properties(root: Element, name: str, left_out: list[Message]) -> dict[str, Any]:
    crawl = {}
    for each in named(root, "property"):
        key = first_text(each, "name")
        with suppress(KeyError, ValueError):
            setting, kind = _PROPERTIES[key]
            crawl[setting] = kind(first_text(each, "value"))
            continue
        left_out.append(about(name, key))  # not its value, which may be a password
    return crawl


def _as_toml(table: dict[str, Any]) -> str:
    document = tomlkit.item(table)
    for key in ("include", "exclude"):
        if patterns := table["crawl"].get(key):
            literal = [
                tomlkit.string(each, literal="'" not in each and each.isprintable()) for each in patterns
            ]
            document["crawl"][key] = tomlkit.item(literal).multiline(True)
    document["seeds"].multiline(len(table["seeds"]) > 1)
    return str(document.as_string())
