"""Keeps the sites that readers suggest. Nothing is fetched from one until an admin has approved it."""

import re
import time
from collections.abc import Sequence

from longline.engine import Longline
from longline.errors import AddressError, ThrottledError
from longline.messages import Message
from longline.store.teaching import Proposal
from longline.urls import hostname_of, parse_typed

MAX_WAITING = 200  # for one topic, since strangers can send them
MAX_NOTE_LENGTH = 500
MAX_URL_LENGTH = 2000

_DOMAIN = re.compile(r".+\.[a-z]{2,}")
# The Chinese top-level domains that sites use. Any other Han ending is the end of a name or a sentence.
_HAN_DOMAINS = tuple(
    f".{name.encode('idna').decode()}"
    for name in "中国 中國 香港 台湾 台灣 澳門 新加坡 公司 网络 网址 政务 公益 集团 商城 在线".split()
)


def propose(engine: Longline, name: str, typed: str, note: str) -> None:
    """Save a reader's suggestion for an admin to decide.

    A URL that is already a seed, or was rejected, is dropped silently, since a topic's seeds are not public.
    """
    topic = engine.runtime.topic(name)
    try:
        url = parse_typed(typed)
    except ValueError as error:
        raise AddressError(Message.of(error)) from None
    if not _is_address(typed, hostname_of(url)):
        raise AddressError(
            Message(
                "proposal-not-an-address",
                "“{text}” is not a web address; open the site, and copy its address, such as https://port.example/",
                text=typed.strip(),
            )
        )
    if len(url) > MAX_URL_LENGTH:
        raise AddressError(
            Message(
                "proposal-too-long",
                "a suggested address may be {limit:,} characters long",
                limit=MAX_URL_LENGTH,
            )
        )
    with topic.store.write() as tx:
        if len(tx.proposals.all()) >= MAX_WAITING:
            raise ThrottledError(
                Message("proposal-queue-full", "too many suggestions are waiting for an answer")
            )
        if url not in topic.settings.seeds and url not in tx.rejections.all():
            tx.proposals.add(Proposal(url, " ".join(note.split())[:MAX_NOTE_LENGTH], time.time()))


def _is_address(typed: str, host: str) -> bool:
    """Return whether a reader gave an address, and not a site's name, which would make a valid host too."""
    if _DOMAIN.fullmatch(host) or host.endswith(_HAN_DOMAINS):
        return True
    # An IP address or a name on an intranet counts only as it was typed: 2024 would be read as 0.0.7.232.
    typed = typed.strip().lower()
    return "xn--" not in host and host in typed and ("://" in typed or host.count(".") == 3)


def waiting(engine: Longline, name: str) -> list[Proposal]:
    """Return the suggestions that no admin has decided yet."""
    with engine.runtime.topic(name).store.read() as tx:
        return tx.proposals.all()


def decide(engine: Longline, name: str, accept: bool, seeds: Sequence[str], keywords: Sequence[str]) -> None:
    """Accept or reject seeds and keywords, whoever suggested them. Rejected ones are not suggested again."""
    topic = engine.runtime.topic(name)
    (engine.extend if accept else engine.reject)(name, seeds, keywords)
    with topic.store.write() as tx:
        tx.proposals.remove(seeds)
