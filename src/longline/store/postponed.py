"""The writes that a transaction leaves for later, while others of its topic run beside it."""

from dataclasses import dataclass, field

from longline.model import FieldKind


@dataclass(slots=True)
class Postponed:
    """Writes that need an order among all transactions, or go to rows that every transaction would write.

    They are committed with their transaction as one row, and `Settling` carries them out.
    """

    changes: list[tuple[int, str]] = field(default_factory=list)  # for the change log: a page and a kind
    revised: list[int] = field(default_factory=list)  # the pages whose earlier versions have been kept
    embedded: list[int] = field(default_factory=list)  # the pages whose vectors need a serial number
    renewed: list[str] = field(default_factory=list)  # the keys of notes
    fields: list[tuple[str, FieldKind, int]] = field(default_factory=list)  # changes to own fields' counts
    queued: list[tuple[str, float]] = field(default_factory=list)  # a host and a waiting page's priority
