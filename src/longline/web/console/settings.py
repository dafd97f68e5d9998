"""The Settings tab, whose pages edit a topic's file."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Path, Response
from starlette.datastructures import FormData

from longline.errors import InvalidSettingsError, SettingsError, SourceError
from longline.messages import joined
from longline.reports.preview import Preview
from longline.service.previews import RecipePreview, preview_recipe, preview_rules
from longline.service.topics import change_topic
from longline.settings.editing import ENTRY_LISTS, TopicFile
from longline.web.access import Admin, PostedForm, text_in
from longline.web.console import console_path, topic_page
from longline.web.console.fields import Field, form_for, form_for_entry, without_key
from longline.web.console.recipes import copy_to_file, learned_recipes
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
        shown = self._file.shown()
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

    def show(self, **values: Any) -> Response:
        """Render the form, or the list of entries."""
        blank = {
            "version": self._file.version,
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
            **blank | values,
        )

    def handle(self, form: FormData) -> Response:
        """Save, preview, test or remove, as the posted form asks."""
        if self._fields is None and self._section == "lists":
            return self._edit_learned(text_in(form, "learned"))
        if self._fields is None:
            raise HTTPException(405)
        action, sent = text_in(form, "action"), {key: text_in(form, key) for key in ("version", "try_url")}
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
            return _Editor(self._visitor, self._name, self._section).show(problem=error)
        if action == "test" and self._section == "logins" and self._position is not None:
            [trial] = self._visitor.engine.try_logins(self._name, self._position)
            return _Editor(self._visitor, self._name, self._section, self._position).show(trial=trial)
        return self._visitor.redirect(console_path(self._name, f"settings/{self._section}"), done="saved")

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
            self._fields.attach_problems(error.problems)
            whole = ".".join(self._fields.path)  # a problem of the whole entry needs no key
            problems = [
                without_key(key, each) if key == whole else each for key, each in error.problems.items()
            ]
            return self.show(preview_problem=joined(problems), **sent)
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
    return _Editor(visitor, name, section, position).show()


@router.post("/topics/{name}/settings/{section}/{position}")
def save_entry(visitor: Admin, name: str, section: str, position: Position, form: PostedForm) -> Response:
    return _Editor(visitor, name, section, position).handle(form)
