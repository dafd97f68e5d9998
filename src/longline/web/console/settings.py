"""The Settings tab, whose pages edit a topic's file."""

import json
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Path, Response
from starlette.datastructures import FormData

from longline.errors import InvalidSettingsError, SettingsError, SourceError
from longline.reports.preview import Preview
from longline.service.previews import RecipePreview, preview_recipe, preview_rules
from longline.service.topics import LOGIN_ON_PUBLIC_TOPIC, change_topic
from longline.settings.editing import ENTRY_LISTS, TopicFile
from longline.web.access import Admin, PostedForm, text_in
from longline.web.console import console_path, topic_page
from longline.web.console.conflicts import CHANGED_ELSEWHERE, digests_of, rebased, shown_in
from longline.web.console.fields import Field, form_for, form_for_entry
from longline.web.console.recipes import copy_to_file, learned_recipes
from longline.web.flashes import leave_flash, take_flash
from longline.web.visitor import Visitor

router = APIRouter()

# The top-level keys that each page edits. The ranking has a tab of its own.
SECTIONS = {
    "basics": ["title", "seeds", "keywords", "public", "publish_signed_in"],
    "schedule": ["schedule", "freshness", "alerts"],
    "subscriptions": ["subscriptions"],
    "crawl": ["crawl"],
    "focus": ["focus"],
    "meaning": ["meaning"],
    "categories": ["categories"],
    "vocabulary": ["dictionary", "synonyms", "stop_words"],
    "logins": ["logins"],
    "rules": ["rules"],
    "lists": ["lists"],
    "databases": ["databases"],
    "files": ["files"],
    "plugins": ["plugins"],
}

Position = Annotated[int, Path(ge=0)]


class _Editor:
    """Shows and saves one page of settings, or one entry of a list such as `logins`."""

    def __init__(self, visitor: Visitor, name: str, section: str, position: int | None = None) -> None:
        self._visitor, self._name, self._section, self._position = visitor, name, section, position
        self._file = TopicFile(visitor.engine.home, name)
        self._version, shown = self._file.version, self._file.shown()
        self._entries = shown.get(section, []) if section in ENTRY_LISTS else None
        if section not in SECTIONS or (
            position is not None and (self._entries is None or position > len(self._entries))
        ):
            raise HTTPException(404)
        self._fields: Field | None = None
        if position is not None:
            self._fields = form_for_entry(shown, section, position)
        elif self._entries is None:
            self._fields = form_for(shown, SECTIONS[section])
        self._digests = digests_of(self._fields) if self._fields else {}

    def show(self, **values: Any) -> Response:
        """Render the form, or the list of entries."""
        blank = {
            "version": self._version,
            "shown": json.dumps(self._digests),
            "trial": None,
            "preview": None,
            "preview_problem": None,
            "try_url": "",
        }
        template = "settings" if self._fields else "entries"
        if self._section == "lists" and not self._fields:
            template, values["learned"] = "lists", learned_recipes(self._visitor.engine, self._name)
        return topic_page(
            self._visitor,
            self._name,
            template,
            sections=SECTIONS,
            section=self._section,
            position=self._position,
            entries=self._entries,
            fields=self._fields,
            login_on_public_topic=LOGIN_ON_PUBLIC_TOPIC,
            **blank | values,
        )

    def handle(self, form: FormData) -> Response:
        """Save, preview, test or remove, as the posted form asks."""
        if self._fields is None and self._section == "lists":
            return self._edit_learned(text_in(form, "learned"))
        if self._fields is None:
            raise HTTPException(405)
        action, sent = (
            text_in(form, "action"),
            {key: text_in(form, key) for key in ("version", "shown", "try_url")},
        )
        if action != "preview" and sent["version"] != self._version:
            return self._show_conflict(form)
        try:
            patch = self._fields.patch_from(form)
            if action == "preview":
                return self._preview(patch, sent)
            if action == "remove":
                patch = {self._section: {str(self._position): None}}
            change_topic(self._visitor.engine, self._name, patch, sent["version"])
        except InvalidSettingsError as error:
            return self.show(problem=self._fields.attach_problems(error.problems), **sent)
        except SettingsError as error:
            return self.show(problem=error, **sent)
        if action == "test" and self._section == "logins" and self._position is not None:
            [trial] = self._visitor.engine.try_logins(self._name, self._position)
            leave_flash(self._visitor, trial)  # a reload must not sign in again, which could lock the account
            return self._visitor.redirect(self._visitor.path)
        return self._visitor.redirect(console_path(self._name, f"settings/{self._section}"), done="saved")

    def _show_conflict(self, form: FormData) -> Response:
        assert self._fields
        with suppress(InvalidSettingsError):  # the fields show their own problems
            self._fields.patch_from(rebased(self._fields, form, shown_in(form)))
        return self.show(problem=CHANGED_ELSEWHERE, try_url=text_in(form, "try_url"))

    def _edit_learned(self, list_id: str) -> Response:
        try:
            position = copy_to_file(self._visitor.engine, self._name, list_id)
        except SettingsError as error:
            return self.show(problem=error)
        return self._visitor.redirect(console_path(self._name, f"settings/lists/{position}"), done="copied")

    def _tried(self, patch: dict[str, Any], url: str) -> Preview | RecipePreview | None:
        if self._section == "lists" and self._position is not None:
            return preview_recipe(self._visitor.engine, self._name, self._position, patch)
        return preview_rules(self._visitor.engine, self._name, url, patch) if url else None

    def _preview(self, patch: dict[str, Any], sent: dict[str, str]) -> Response:
        try:
            return self.show(preview=self._tried(patch, sent["try_url"].strip()), **sent)
        except InvalidSettingsError as error:
            assert self._fields
            return self.show(preview_problem=self._fields.attach_problems(error.problems), **sent)
        except (SettingsError, SourceError) as error:
            return self.show(preview_problem=error, **sent)


@router.get("/topics/{name}/settings/{section}")
def section_page(visitor: Admin, name: str, section: str) -> Response:
    return _Editor(visitor, name, section).show()


@router.post("/topics/{name}/settings/{section}")
def save_section(visitor: Admin, name: str, section: str, form: PostedForm) -> Response:
    return _Editor(visitor, name, section).handle(form)


@router.get("/topics/{name}/settings/{section}/{position}")
def entry_page(visitor: Admin, name: str, section: str, position: Position) -> Response:
    return _Editor(visitor, name, section, position).show(trial=take_flash(visitor))


@router.post("/topics/{name}/settings/{section}/{position}")
def save_entry(visitor: Admin, name: str, section: str, position: Position, form: PostedForm) -> Response:
    file = TopicFile(visitor.engine.home, name)
    if section in ENTRY_LISTS and "entries" in form and text_in(form, "version") != file.version:
        position, form = _find_entry(file.shown(), section, position, form)
    return _Editor(visitor, name, section, position).handle(form)


def _find_entry(shown: dict[str, Any], section: str, position: int, form: FormData) -> tuple[int, FormData]:
    """Return where a posted entry stands now that others have saved, and the form to apply there.

    One that they have removed comes back as a new entry, with all that its form holds.
    """
    count, earlier = len(shown.get(section, ())), shown_in(form)
    same = (at for at in range(count + 1) if digests_of(form_for_entry(shown, section, at)) == earlier)
    if (found := next(same, None)) is not None:
        return found, form
    if text_in(form, "entries") == str(count):
        return position, form
    blank = digests_of(form_for_entry(shown, section, count))
    return count, FormData({**form, "shown": json.dumps(blank)})
