"""What a table's rows are about, which tables are editions of one another, and the day that a table claims."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import chain

from longline.model import Document
from longline.tabular.data_tables import MAX_NOTE_LENGTH, DataTable
from longline.tabular.moments import Moments
from longline.tabular.names import GROUP_NAMES, is_unnamed
from longline.text.dates import find_date
from longline.text.fold import fold

SAMPLE_ROWS = 2000
MAX_SUBJECT_COLUMNS = 4
MAX_REST_LENGTH = 2000  # characters outside the main text, in which a page's day of update is looked for
MAX_TITLE_LENGTH = 60  # characters, of a line above a table that is its title
DISTINCT_SHARE = (
    0.75  # of the rows: with fewer different subjects, another column is needed to tell them apart
)

_SERIAL = re.compile(
    r"序号?|序列|顺序号?|行号|项次|排名|名次|no|nr|sn|sno|slno|seq|serial(?:no|number)?|index|rank|pos|"
)
_VESSEL = re.compile(
    r"船名|船舶(?:[中英]文)?名|^船舶$|^m/?v$|^(?:vessel|ship|vsl)s?(?: ?name)?(?: ?[/(&].*)?$|name of (?:vessel|ship)"
)
_NAME = re.compile(r"名称|姓名|[品站港]名|标题|(?<![a-z])(?:name|title)(?![a-z])")
_IDENTIFIER = re.compile(r"[箱单文证编]号|索引号|车次|航班|(?<![a-z])(?:id|imo|container no)(?![a-z])")
_TRIP = re.compile(r"航次|(?<![a-z])(?:voy|voyage|rotation)(?![a-z])")
_CHANGING = re.compile(r"备注|说明|状态|动态|有效性|remark|note|status|comment")
_UNIT = re.compile(r"计[费量价]单位|规格|箱型|尺寸|(?<![a-z])(?:unit|size)(?![a-z])")
_LABEL = re.compile(
    rf"{_UNIT.pattern}|单位|年[份度]|月份|等级|吨级|(?<![a-z])(?:year|month|class|grade)(?![a-z])"
)
_AS_OF = re.compile(
    r"(?:截至|截止到|数据截止|(?:更新|统计|数据|制表|填报|刷新|生成)(?:时间|日期)|更新于|最后更新"
    r"|\bas (?:of|at|on)|\bupdated(?: on| at)?|\blast update|^日期|^date)[\s:]{0,4}"
)
_UPDATED = re.compile("更新|[Uu]pdated")
_SENTENCE = re.compile(r"[。;,]|\. |发布|来源|publish|post|\t")
_DAY_OF_MONTH = re.compile(r"(?<![\d年])\d\d?月\d\d?日")
_COMPACT_DAY = re.compile(r"(?<![\d-])20\d{6}(?![\d-])")


def _key(header: str) -> str:
    return re.sub(r"[\W_]+", "", fold(header))


def is_serial(header: str) -> bool:
    """Return whether a header stands over the rows' running numbers."""
    return _SERIAL.fullmatch(_key(header)) is not None


def trip_column(headers: Sequence[str]) -> int | None:
    """Return the column that tells one call of a ship from her next, if there is one."""
    return next((at for at, header in enumerate(headers) if _TRIP.search(fold(header))), None)


def series_key(headers: Sequence[str]) -> str:
    """Return a text that is equal for the same columns, whatever their case, width, spacing, order and numbering."""
    keys = (_key(header) for header in headers if header not in GROUP_NAMES and not is_unnamed(header))
    # With no names, only the count is known.
    return "|".join(sorted(key for key in keys if not _SERIAL.fullmatch(key))) or str(len(headers))


def subject_columns(headers: Sequence[str], rows: Sequence[Sequence[str]], kinds: Sequence[str]) -> list[int]:
    """Return the columns that say which thing a row is about, or none if no column does."""
    if all(map(is_unnamed, headers)):
        return []
    rows = rows[:SAMPLE_ROWS]
    names = [" ".join(fold(header).split()) for header in headers]
    usable = [
        at
        for at, name in enumerate(names)
        if not (is_serial(name) or _CHANGING.search(name))
        and 2 * sum(1 for row in rows if row[at]) >= len(rows)
        and not (is_unnamed(headers[at]) and kinds[at] == "number")
    ]
    texts = [at for at in usable if kinds[at] == "text"]
    dates = [at for at in usable if kinds[at] == "date"]
    # A ship is one thing, however many calls it has in one day's table.
    if vessels := [at for at in texts if _VESSEL.search(names[at])]:
        return [min(vessels, key=lambda at: ("英文" in names[at], at))]
    named = [at for pattern in (_NAME, _IDENTIFIER) for at in texts if pattern.search(names[at])]
    named += [at for at in usable if _IDENTIFIER.search(names[at])]
    # A table that begins with its days, years or sizes has a row for each, as a tide table has.
    leading = [at for at in usable[:1] if kinds[at] == "date" or _LABEL.search(names[at])]
    chosen = (named or leading or texts or dates or usable)[:1]
    if not chosen:
        return []
    # A figure or a time after the labels is what the table says about the thing.
    is_label = {at: kinds[at] == "text" or _LABEL.search(names[at]) or at < chosen[0] for at in usable}
    end = next((at for at in usable if at > chosen[0] and not is_label[at]), len(headers))
    for at in usable:
        if at in chosen or not is_label[at] or (at > end and headers[at] not in GROUP_NAMES):
            continue
        known = _distinct(rows, chosen)
        is_repeated = known <= DISTINCT_SHARE * len(rows) and _distinct(rows, [*chosen, at]) > known
        # One row cannot show that its first label is enough, and a rate is always for a unit or a size.
        is_needed = is_repeated or (len(rows) == 1 and not named) or (at < end and _UNIT.search(names[at]))
        if is_needed and len(chosen) < MAX_SUBJECT_COLUMNS:
            chosen.append(at)
    return sorted(chosen)


def _distinct(rows: Sequence[Sequence[str]], columns: list[int]) -> int:
    return len({tuple(row[at] for at in columns) for row in rows})


def stated_day(table: DataTable, document: Document) -> date | None:
    """Return the day that a table claims for itself, in a note such as "as of …" or in a title, or None.

    A day with no year is taken only if the document is dated. The day may lie ahead, as a plan's does.
    """
    near = date.fromisoformat(document.date) if document.date else None
    sheet = table.place if document.place_kind == "sheet" else None
    titles = [
        fold(text)
        for text in (table.caption, _title_above(table), sheet, table.heading, document.title)
        if text
    ]
    days = chain(
        _days_as_of([table.caption, *table.above, *table.notes, *titles], near),
        filter(None, (_day_in(text, near) for text in titles)),
    )
    if day := next(days, None):
        return day
    # A page's own 更新时间 stands beside its headline, outside the main text.
    lines = (line for line in document.rest[:MAX_REST_LENGTH].split("\n") if len(line) <= MAX_NOTE_LENGTH)
    updates = set(_days_as_of(filter(_UPDATED.search, lines), near))
    return updates.pop() if len(updates) == 1 else None


def _days_as_of(texts: Iterable[str], near: date | None) -> Iterator[date]:
    for text in map(fold, texts):
        for cue in _AS_OF.finditer(text):
            if day := _day_in(text[cue.end() : cue.end() + MAX_TITLE_LENGTH], near, must_open=True):
                yield day


def _title_above(table: DataTable) -> str:
    """Return the one dated line above a table, if it reads like a title. Several are the entries of a list."""
    dated = [text for text in map(fold, table.above) if find_date(text) or _DAY_OF_MONTH.search(text)]
    if len(dated) != 1 or len(line := dated[0]) > MAX_TITLE_LENGTH:
        return ""
    found = find_date(line)
    words = line[: found[1]] + line[found[2] :] if found else line
    # An entry of a list ends with its bare date.
    is_entry = (
        found and found[2] == len(line) and line[found[1] - 1 : found[1]] == " " and "-" in line[found[1] :]
    )
    return "" if is_entry or _SENTENCE.search(words) else line


def _day_in(text: str, near: date | None, must_open: bool = False) -> date | None:
    whole, short, compact = find_date(text), _DAY_OF_MONTH.search(text), _COMPACT_DAY.search(text)
    if whole and not (must_open and whole[1]):
        return whole[0]
    if compact and not (must_open and compact.start()) and (whole := find_date(compact[0])):
        return whole[0]
    if near and (must_open or short):
        value = Moments([], near, True, True).read(short[0] if short and not must_open else text)
        return None if value is None else date.fromordinal(int(value))
    return None
