"""Keeping a text's marks in place when the text is cut into pieces or changed."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate

from longline.structure.flat import BREAK, FlatText, Mark


def split_marks(marks: Iterable[Mark], starts: Sequence[int]) -> list[list[Mark]]:
    """Return the marks of each piece of a text, counted from the piece's start."""
    pieces: list[list[Mark]] = [[] for _ in starts]
    for mark in marks:
        for number in range(bisect_right(starts, mark.start) - 1, bisect_right(starts, mark.end - 1)):
            end = min(mark.end, starts[number + 1]) if number + 1 < len(starts) else mark.end
            pieces[number].append(
                mark._replace(start=max(0, mark.start - starts[number]), end=end - starts[number])
            )
    return pieces


def joined(pieces: Iterable[FlatText]) -> FlatText:
    """Return consecutive pieces of a text as one, mending the marks that were cut between them."""
    texts: list[str] = []
    marks: list[Mark] = []
    places: list[tuple[int, str]] = []
    latest: dict[str, int] = {}  # the index of the last mark of each kind
    length = 0
    for text, own_marks, own_places in pieces:
        for mark in own_marks:
            last = latest.get(mark.kind)
            if mark.start == 0 and last is not None and marks[last].end == length:
                marks[last] = marks[last]._replace(end=length + mark.end)
            else:
                latest[mark.kind] = len(marks)
                marks.append(mark._replace(start=length + mark.start, end=length + mark.end))
        places += [
            (length + start, name) for start, name in own_places if not places or places[-1][1] != name
        ]
        texts.append(text)
        length += len(text)
    return FlatText("".join(texts), marks, places)


def realigned(old: FlatText, text: str) -> FlatText:
    """Return an edited text with the old one's marks and places, each on the blocks that it stood on."""
    from rapidfuzz.distance import Levenshtein  # a search would wait for it

    before, after = old.text.split(BREAK), text.split(BREAK)
    old_starts, starts = (
        list(accumulate((len(each) + len(BREAK) for each in blocks), initial=0)) for blocks in (before, after)
    )
    # For each old block, the first new block that is not before it. A deleted block shares that with the next.
    moved = [len(after)] * (len(before) + 1)
    for edit in Levenshtein.opcodes(before, after, score_hint=1):
        for offset in range(edit.src_end - edit.src_start):
            moved[edit.src_start + offset] = edit.dest_start + (0 if edit.tag == "delete" else offset)
    marks = []
    for mark in old.marks:
        first, last = (bisect_right(old_starts, at) - 1 for at in (mark.start, mark.end - 1))
        end = min(moved[last] + 1, moved[last + 1])
        if end <= moved[first]:
            continue
        if mark.kind != "merge":
            marks.append(mark._replace(start=starts[moved[first]], end=starts[end] - len(BREAK)))
        elif before[first] == after[moved[first]]:
            shift = starts[moved[first]] - old_starts[first]
            marks.append(mark._replace(start=mark.start + shift, end=mark.end + shift))
    places = {}
    for at, name in old.places:
        block = bisect_right(old_starts, at) - 1
        is_same = before[block : block + 1] == after[moved[block] : moved[block] + 1]
        places[starts[moved[block]] + is_same * (at - old_starts[block])] = name
    return FlatText(text, marks, [each for each in places.items() if each[0] < len(text)])
