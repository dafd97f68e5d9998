"""Finds the recipes that Longline has learned, and copies them into a topic's file to be edited."""

from typing import NamedTuple

import tomlkit

from longline.engine import Longline
from longline.errors import SettingsError
from longline.gather.findings import recipe_id
from longline.messages import Message
from longline.service.topics import change_topic
from longline.settings.editing import TopicFile
from longline.store.lists import ListRow, Method
from longline.urls import page_key


class LearnedRecipe(NamedTuple):
    """A learned list, with its recipe as the topic's file would hold it."""

    row: ListRow
    text: str


def _in_use(engine: Longline, name: str) -> list[ListRow]:
    """Return the learned lists, less those that a written entry replaces when the next run starts."""
    topic = engine.runtime.topic(name)
    ids = {recipe_id(topic.store.id, each) for each in topic.settings.lists}
    pages = {page_key(each.page) for each in topic.settings.lists if each.page}
    with topic.store.read() as tx:
        rows = tx.lists.with_recipes()
    return [
        row
        for row in rows
        if row.method == Method.LEARNED and row.id not in ids and page_key(row.url) not in pages
    ]


def learned_recipes(engine: Longline, name: str) -> list[LearnedRecipe]:
    """Return the learned recipes that are in use, by address."""
    return [LearnedRecipe(row, tomlkit.dumps({"lists": [row.recipe]})) for row in _in_use(engine, name)]


def copy_to_file(engine: Longline, name: str, list_id: str) -> int:
    """Write a learned recipe into the topic's file, and return its position there.

    The other recipes of its page go with it, since written entries replace all that was learned for a page.
    """
    version, topic = TopicFile(engine.home, name).version, engine.runtime.topic(name)
    written = [str(recipe_id(topic.store.id, each)) for each in topic.settings.lists]
    if list_id in written:  # the button was pressed twice
        return written.index(list_id)
    rows = _in_use(engine, name)
    if (chosen := next((row for row in rows if str(row.id) == list_id), None)) is None:
        raise SettingsError(
            Message("form-recipe-gone", "that recipe is no longer in use; choose one of those below")
        )
    of_page = [row for row in rows if row.page == chosen.page]
    entries = {str(position): row.recipe for position, row in enumerate(of_page, len(written))}
    change_topic(engine, name, {"lists": entries}, version)
    return len(written) + of_page.index(chosen)
