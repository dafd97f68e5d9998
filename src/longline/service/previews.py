"""Previews site rules and lists' recipes that are not saved yet."""

import time
from dataclasses import replace
from typing import Any, NamedTuple

from longline.engine import Longline
from longline.extract.rules import rule_for
from longline.model import Response
from longline.pipeline.named_sources import open_original
from longline.reports.list_preview import ListPreview, preview_list
from longline.reports.preview import Preview, preview_of
from longline.service.diagnostics import web_or_stored_url
from longline.settings.editing import Patch, TopicFile

KEEP_SECONDS = 300.0  # long enough to write a rule
MAX_ANSWERS = 16  # a list's preview needs at most five
MAX_ANSWER_BYTES = 64 * 2**20  # of all the kept answers together

# The preview is redone at each keystroke, so the last page is cached and its site is asked only once.
_last_fetched: dict[tuple[object, ...], Response] = {}
# So are the answers to the recipes of the last topic that previewed one.
_last_answers: dict[tuple[object, ...], dict[tuple[object, ...], Response]] = {}


def preview_rules(engine: Longline, name: str, typed: str, patch: Patch) -> Preview:
    """Return what the topic's rules would do to a page if `patch` were saved."""
    url = web_or_stored_url(engine, name, typed)
    topic = replace(engine.runtime.topic(name), settings=TopicFile(engine.home, name).draft(patch))
    rule = rule_for(url, topic.settings.rules)
    key = (engine.home.path, name, url, (rule.wait_for,) if rule and rule.render else None)
    if (response := _last_fetched.get(key)) and response.fetched_at > time.time() - KEEP_SECONDS:
        return preview_of(response, False, topic.settings)
    response, is_stored = open_original(topic, url)
    if not is_stored:
        _last_fetched.clear()
        _last_fetched[key] = response
    return preview_of(response, is_stored, topic.settings)


class RecipePreview(NamedTuple):
    """What a recipe gives, and whether previewing it again would spare the site."""

    found: ListPreview
    is_kept: bool


class _Answers(dict[tuple[object, ...], Response]):
    """Kept answers that note which requests are looked up."""

    def __init__(self, kept: dict[tuple[object, ...], Response]) -> None:
        super().__init__(kept)
        self.wanted: set[tuple[object, ...]] = set()

    def get(self, key: Any, default: Any = None, /) -> Any:
        self.wanted.add(key)
        return super().get(key, default)

    def within_bounds(self) -> dict[tuple[object, ...], Response]:
        """Return as many answers as may be kept: first those just wanted, and then the newest."""
        kept, room = {}, MAX_ANSWER_BYTES
        ranked = sorted(self, key=lambda key: (key in self.wanted, self[key].fetched_at), reverse=True)
        for key in ranked[:MAX_ANSWERS]:
            if len(self[key].body) <= room:
                kept[key], room = self[key], room - len(self[key].body)
        return kept


def preview_recipe(engine: Longline, name: str, position: int, patch: Patch) -> RecipePreview:
    """Return what the [[lists]] entry at `position` would give if `patch` were saved."""
    recipe, owner = TopicFile(engine.home, name).draft(patch).lists[position], (engine.home.path, name)
    answers = _Answers(_last_answers.get(owner, {}))
    found = preview_list(engine.runtime.topic(name), recipe, answers)
    kept = answers.within_bounds()
    _last_answers.clear()
    _last_answers[owner] = kept
    # A request that fails, needs a new session or tells the time is sent anew for each preview.
    templates = [*recipe.templates, *(recipe.article.templates if recipe.article else ())]
    is_sent_anew = recipe.opens_page or any("{now}" in each for each in templates)
    return RecipePreview(found, not is_sent_anew and answers.wanted <= kept.keys())
