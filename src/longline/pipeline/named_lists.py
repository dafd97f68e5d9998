"""Fetching all of the lists that the owner has named, however little their links promise."""

from longline.extract.controls import is_pager
from longline.extract.names import names_a_file
from longline.runtime import Topic
from longline.store.frontier import QUEUED


def queue_named_lists(topic: Topic) -> bool:
    """Queue what the focus has held back of the seeds' lists and the kept lists. Return whether there was any.

    That is their items, the items' attachments and the lists' further pages.
    """
    with topic.store.write() as tx:
        held = tx.list_members.held_back(tx.list_members.seeded() | tx.list_members.kept().keys())
        wanted = [
            *held.members,
            *(each for each in held.in_items if names_a_file(each.url) or names_a_file(each.anchor)),
            *(each for each in held.in_lists if is_pager(each.anchor)),
        ]
        tx.frontier.requeue(dict.fromkeys(wanted, QUEUED._asdict()))
    return bool(wanted)
