"""Facets: how all the full matches divide by site, section, type, category, date and own fields."""

from datetime import date
from typing import NamedTuple

from longline.index import fields
from longline.index.clauses import Clause
from longline.index.protocol import Snapshot
from longline.model import FieldKind
from longline.search.ranges import PERIODS

MAX_OWN_FACETS = 12
YEARS = 15


class FacetValue(NamedTuple):
    value: str
    count: int  # type: ignore[assignment]
    filter: str  # add it to the query to get these documents


Facets = dict[str, dict[str, FacetValue]]  # by name, then by value


def count_facets(index: Snapshot, matches: Clause, today: int) -> tuple[int, Facets]:
    """The number of matches, and the facets."""
    own = dict(list(index.shape.own_fields.items())[:MAX_OWN_FACETS])
    kinds: dict[str, FieldKind] = dict.fromkeys(fields.FACETS, "text")
    stored = {name: fields.label(name) for name in kinds} | {
        name: value_field(name, kind) for name, kind in own.items()
    }
    kinds |= own
    this_year = date.fromordinal(today).year
    spans = {name: (today - days, today + 1) for name, days in PERIODS.items()}
    for year in range(this_year, this_year - YEARS, -1):
        spans[str(year)] = date(year, 1, 1).toordinal(), date(year + 1, 1, 1).toordinal()
    cuts = sorted({cut for span in spans.values() for cut in span})

    counts = index.count(matches, list(stored.values()), cuts)
    facets: Facets = {}
    for name, field in stored.items():
        shown = {_spelled(value, kinds[name]): count for value, count in counts.values[field].items()}
        form = '{}:="{}"' if kinds[name] == "text" else "{}:{}"
        facets[name] = {
            value: FacetValue(value, count, form.format(name, value)) for value, count in shown.items()
        }
    by_span = {
        name: sum(counts.days[cuts.index(start) : cuts.index(end)]) for name, (start, end) in spans.items()
    }
    facets["date"] = {
        name: FacetValue(name, count, f"date:{name}") for name, count in by_span.items() if count
    }
    return counts.total, facets


def value_field(own_name: str, kind: FieldKind) -> str:
    """The field that holds an own field's values whole."""
    return fields.label(fields.own(own_name)) if kind == "text" else fields.own(own_name)


def _spelled(value: str | float, kind: FieldKind) -> str:
    if isinstance(value, str):
        return value
    return (
        date.fromordinal(int(value)).isoformat() if kind == "date" else f"{value:.9f}".rstrip("0").rstrip(".")
    )


def merge_facets(each: list[Facets]) -> Facets:
    merged: Facets = {}
    for facets in each:
        for name, values in facets.items():
            known = merged.setdefault(name, {})
            for value, new in values.items():
                known[value] = new._replace(count=new.count + known[value].count) if value in known else new
    by_count = {
        name: dict(sorted(values.items(), key=lambda item: -item[1].count)) for name, values in merged.items()
    }
    return by_count | {"date": merged.get("date", {})}
