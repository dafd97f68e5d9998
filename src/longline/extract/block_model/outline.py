"""A page's boxes as arrays, in which boxes that hold the same blocks are one group."""

import numpy as np
from numpy.typing import NDArray

from longline.extract.block_model.words import name_of
from longline.extract.layout import Box

Floats = NDArray[np.floating]
Indexes = NDArray[np.intp]

LEVELS = 4  # how many of the groups around a block describe it
TAGS = "article main aside footer header nav form figure blockquote li table pre details dl section".split()
_TAG_BITS = {tag: 1 << at for at, tag in enumerate(TAGS)}


class Outline:
    """The groups of a page, outer before inner. The first is the whole page."""

    def __init__(self, boxes: list[Box], count: int) -> None:
        starts, ends, parents, tags, depths = [0], [count], [0], [0], [0]
        self.names: list[list[str]] = [[]]
        likeness, styles = [0], [0]
        known_styles: dict[tuple[int, str, str], int] = {}
        kinds: dict[tuple[int, int], int] = {}
        innermost = [0] * count
        last = 0
        for box in boxes:
            start, end = box.start, box.end
            if start == starts[last] and end == ends[last]:
                self.names[last].append(name_of(box))
                tags[last] |= _TAG_BITS.get(box.tag, 0)
                continue
            parent = last
            while ends[parent] < end:
                parent = parents[parent]
            last = len(starts)
            starts.append(start)
            ends.append(end)
            parents.append(parent)
            depths.append(depths[parent] + 1)
            tags.append(tags[parent] | _TAG_BITS.get(box.tag, 0))
            self.names.append([name_of(box)])
            first_class = (box.attributes.get("class") or "").partition(" ")[0]
            styles.append(style := known_styles.setdefault((styles[parent], box.tag, first_class), last))
            likeness.append(kinds.setdefault((parent, style), last))
            innermost[start:end] = [last] * (end - start)
        table = np.array([starts, ends, parents, tags, depths, likeness, styles], np.intp)
        # `tags` has a bit for each of TAGS in or around a group; `first_alike` is its first sibling of one style.
        self.starts, self.ends, self.parents, self.tags, self.depths, self.first_alike, styles_ = table
        self.innermost: Indexes = np.array(innermost, np.intp)
        self.styles: Indexes = styles_[
            self.innermost
        ]  # blocks with one path of tags and classes share a number
        is_alone = (self.ends - self.starts)[self.innermost] == 1
        around = [np.where(is_alone, self.parents[self.innermost], self.innermost)]
        for _ in range(LEVELS - 1):
            around.append(self.parents[around[-1]])
        self.around: Indexes = np.array(around)  # for each level, each block's group of several blocks

    def sums(self, values: Floats) -> Floats:
        """Return each group's sum of its blocks' values, for each row of values."""
        totals = running_totals(values)
        return totals.take(self.ends, axis=1) - totals.take(self.starts, axis=1)

    def inherited(self, values: Floats) -> Floats:
        """Return for each block the sum of the values of the groups around it."""
        length = len(self.innermost) + 1
        steps = np.bincount(self.starts, values, length) - np.bincount(self.ends, values, length)
        return steps.cumsum()[:-1]


def running_totals(values: Floats) -> Floats:
    """Return each row's cumulative sums, after a leading zero."""
    totals = np.zeros((len(values), values.shape[1] + 1))
    np.cumsum(values, axis=1, out=totals[:, 1:])
    return totals
