"""A page's boxes as arrays, in which boxes that hold the same blocks are one group."""

from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from longline.extract.layout import Box

Floats = NDArray[Any]
Indexes = NDArray[np.intp]

LEVELS = 3  # how many of the groups around a block describe it
TAGS = "article main aside footer header nav form figure blockquote li table pre details dl section".split()
_TAG_BITS = {tag: 1 << at for at, tag in enumerate(TAGS)}


class Outline:
    """The groups of a page, outer before inner. The first is the whole page."""

    def __init__(self, boxes: list[Box], is_judged: NDArray[np.bool_]) -> None:
        count, judged_before = len(is_judged), [0, *is_judged.cumsum().tolist()]
        groups = [(0, count, 0, 0, 0, 0)]  # start, end, parent, tags, depth and style
        names: list[str] = []
        owners: list[int] = []
        styles: dict[tuple[int, str, str], int] = {}
        innermost, last, last_start, last_end = [0] * count, 0, 0, count
        for box in [box for box in boxes if judged_before[box.start] < judged_before[box.end]]:
            start, end, tag, attributes = box.start, box.end, box.tag, box.attributes
            classes = attributes.get("class") or ""
            if start != last_start or end != last_end:
                parent = last
                while (outer := groups[parent])[1] < end:
                    parent = outer[2]
                last, last_start, last_end = len(groups), start, end
                style = styles.setdefault((outer[5], tag, classes.partition(" ")[0]), last)
                groups.append((start, end, parent, outer[3] | _TAG_BITS.get(tag, 0), outer[4] + 1, style))
                innermost[start:end] = [last] * (end - start)
            elif tag in _TAG_BITS:
                same = groups[last]
                groups[last] = (start, end, same[2], same[3] | _TAG_BITS[tag], same[4], same[5])
            names += (tag, classes)
            owners += (last, last)
            if len(attributes) > bool(classes):
                others = _other_names(attributes)
                names += others
                owners += [last] * len(others)
        self.names = names
        self.owners: Indexes = np.array(owners, np.intp)  # the group of each name
        table = np.fromiter(chain.from_iterable(groups), np.intp).reshape(len(groups), -1).T.copy()
        # `tags` has a bit for each of TAGS in or around a group.
        self.starts, self.ends, self.parents, self.tags, self.depths, group_styles = table
        _, families, sizes = np.unique(
            self.parents * len(groups) + group_styles, return_inverse=True, return_counts=True
        )
        self.alike: Indexes = sizes[families]  # how many of a group's siblings have its style
        self.innermost: Indexes = np.array(innermost, np.intp)
        self.styles: Indexes = group_styles[self.innermost]  # one number for each path of tags and classes
        is_alone = (self.ends - self.starts)[self.innermost] == 1
        around = [np.where(is_alone, self.parents[self.innermost], self.innermost)]
        for _ in range(LEVELS - 1):
            around.append(self.parents[around[-1]])
        self.around: Indexes = np.array(around)  # for each level, each block's group of several blocks

    def sums(self, values: Floats) -> Floats:
        """Return each group's sum of its blocks' values, for each row of values."""
        totals = running_totals(values)
        sums: Floats = totals.take(self.ends, axis=1) - totals.take(self.starts, axis=1)
        return sums

    def inherited(self, values: Floats) -> Floats:
        """Return for each block the sum of the values of the groups around it."""
        length = len(self.innermost) + 1
        steps = np.bincount(self.starts, values, length) - np.bincount(self.ends, values, length)
        return steps.cumsum()[:-1]


def _other_names(attributes: dict[str, str | None]) -> list[str]:
    """Return what a box is called besides its tag and class, and "unshown" if it is hidden."""
    get = attributes.get
    names = list(filter(None, map(get, ("id", "itemprop", "role", "data-testid"))))
    if "hidden" in attributes or get("aria-hidden") == "true" or "none" in (get("style") or ""):
        names.append("unshown")
    return names


def running_totals(values: Floats) -> Floats:
    """Return each row's cumulative sums, after a leading zero."""
    totals = np.zeros((len(values), values.shape[1] + 1))
    np.cumsum(values, axis=1, out=totals[:, 1:])
    return totals
