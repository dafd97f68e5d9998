"""Fetching all of the lists that the owner has named, however little their links promise."""

from longline.extract.controls import is_pager
from longline.extract.names import names_a_file
from longline.model import Outcome
from longline.runtime import Topic
from longline.store.frontier import QUEUED


def queue_named_lists(topic: Topic) -> bool:
    """Queue what the focus has held back of the seeds' lists and the kept lists. Return whether there was any.

    That is their items, the items' attachments and the lists' further pages.
    """
    with topic.store.read() as tx:
        if not (named := tx.list_members.seeded() | tx.list_members.kept().keys()):
            return False
        held = tx.list_members.held_back(named)
    wanted = [
        *held.members,
        *(each for each in held.in_items if names_a_file(each.url) or names_a_file(each.anchor)),
        *(each for each in held.in_lists if is_pager(each.anchor)),
    ]
    if wanted:
        with topic.store.write() as tx:
            still = (
                each
                for each in tx.pages.get([each.id for each in wanted]).values()
                if each.outcome == Outcome.UNPROMISING
            )
            tx.frontier.requeue(dict.fromkeys(still, QUEUED._asdict()))
    return bool(wanted)
