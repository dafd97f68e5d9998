"""Reading queries and judgments, in BEIR's or TREC's files."""

import csv
import json
import re
from collections.abc import Iterator
from pathlib import Path

from longline.errors import SourceError
from longline.jobs.evaluation import Judgments
from longline.settings.files import read_text

MAX_BYTES = 512 * 2**20

_TOPIC = re.compile(
    r"<num>\s*(?:Number:)?\s*([^\s<]+).*?<title>\s*(?:Topic:)?\s*([^<]*)", re.DOTALL | re.IGNORECASE
)
_ID_AND_TEXT = re.compile(r'"?([^\s,;"]+)"?\s*[\s,;]\s*"?(.*?)"?[\s,;]*')
_GRADE = re.compile(r"-?\d+(?:[.,]0+)?")
_HEADER_ID = re.compile(r"_?(?:q(?:uery)?[-_ ]?)?id|query|topic", re.IGNORECASE)


def read_queries(path: Path) -> dict[str, str]:
    """JSON Lines with `_id` and `text`, TREC topics, or lines of an id and a text."""
    text = read_text(path, MAX_BYTES)
    if topics := _TOPIC.findall(text):
        return {number: " ".join(title.split()) for number, title in topics}
    queries = {}
    for number, line in _lines(text):
        if line.startswith("{"):
            try:
                row = {key.lower().lstrip("_"): value for key, value in json.loads(line).items()}
                queries[str(row["id"])] = str(row["text"])
            except (ValueError, KeyError, RecursionError):
                raise SourceError(f'{path}, line {number}: expected {{"_id": …, "text": …}}') from None
        elif (found := _ID_AND_TEXT.fullmatch(line)) and not _HEADER_ID.fullmatch(found[1]):
            queries[found[1]] = found[2]
    return queries


def read_judgments(path: Path) -> Judgments:
    """Rows of query, document and grade; TREC's have an unused column after the query."""
    judgments: Judgments = {}
    for number, line in _lines(read_text(path, MAX_BYTES)):
        cells = _cells(line)
        if len(cells) in (3, 4) and _GRADE.fullmatch(cells[-1]):
            judgments.setdefault(cells[0], {})[cells[-2]] = int(re.split("[.,]", cells[-1])[0])
        elif judgments and not line.startswith("#"):  # before the first row come titles and headers
            raise SourceError(
                f"{path}, line {number}: expected a query id, a document id and a whole-number grade"
            )
    if not judgments:
        raise SourceError(f"{path} has no row of a query id, a document id and a whole-number grade")
    return judgments


def _lines(text: str) -> Iterator[tuple[int, str]]:
    numbered = enumerate(re.split(r"\r\n?|\n", text), 1)
    return ((number, line.strip()) for number, line in numbered if line.strip(' \t,;"\x1a'))


def _cells(line: str) -> list[str]:
    """By the first separator that gives a row."""
    for separator in "\t;,| ":
        cells = [
            cell.strip() for cell in next(csv.reader([line[:10_000]], delimiter=separator)) if cell.strip()
        ]
        if len(cells) in (3, 4):
            return cells
    return line.split()
