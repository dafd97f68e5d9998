"""The reasons for an unreadable file that several formats share."""

from itertools import groupby

from longline.messages import Message

MAX_NAMED_RANGES = 20
ENCRYPTED = Message("format-encrypted", "it is encrypted")


def damaged(cause: Exception) -> Message:
    """Return the reason for a file that a parsing library refused, with the library's own words."""
    return Message("format-damaged", "it is damaged: {cause}", cause=cause)


def page_ranges(numbers: list[int]) -> list[str]:
    """Return ascending page numbers as ranges, such as "3-5", for a message."""
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda at: at[1] - at[0])]
    ranges = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs]
    return ranges[:MAX_NAMED_RANGES] + ["…"] * (len(ranges) > MAX_NAMED_RANGES)
