"""The console's Portal page: the sites that may embed the search, and the snippet that they paste."""

from functools import partial
from typing import Annotated, Literal
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from longline.errors import SettingsError
from longline.search.latest import category_filter
from longline.settings.editing import HomeFile
from longline.web.access import Admin, PostedForm, lines_in, text_in
from longline.web.api.latest import DEFAULT_NOTICES, MAX_NOTICES
from longline.web.console.site import field_problems
from longline.web.cross_origin import FRAME_PARAMETER
from longline.web.language import LANGUAGES, format_phrase
from longline.web.rendering import Problem, render
from longline.web.visitor import Visitor

_ORIGINS_KEY = "server.embed_origins"

router = APIRouter()


class Widget(BaseModel):
    """What the owner has chosen to put on the portal."""

    kind: Literal["search", "latest", "frame"] = "search"
    topic: str = ""
    query: str = ""
    category: str = ""
    count: int = Field(DEFAULT_NOTICES, ge=1, le=MAX_NOTICES)
    heading: str = ""
    language: str = ""

    @property
    def path(self) -> str:
        """The path of the topic's page."""
        return f"/topics/{quote(self.topic)}"

    @property
    def results_path(self) -> str:
        """The path of the page that a frame opens on, or that stands in for a list where scripts do not run."""
        asked = {
            "q": self.query,
            "f": self.category and category_filter(self.category),
            "lang": self.language,
        }
        asked |= {FRAME_PARAMETER: "1"} if self.kind == "frame" else {}
        return f"{self.path}?{urlencode({key: value for key, value in asked.items() if value})}"


Chosen = Annotated[Widget, Query()]


@router.get("/portal")
def portal_page(visitor: Admin, widget: Chosen) -> Response:
    origins = visitor.engine.home.last_valid_settings().server.embed_origins
    return _show(visitor, widget, "\n".join(origins))


@router.post("/portal")
def change_origins(visitor: Admin, form: PostedForm, widget: Chosen) -> Response:
    """Save the sites that may embed the search, spelled as browsers name them."""
    file = HomeFile(visitor.engine.home)
    try:
        origins = file.draft({"server": {"embed_origins": lines_in(form, "origins")}}).server.embed_origins
        file.change({"server": {"embed_origins": origins or None}})
    except SettingsError as error:
        return _show(visitor, widget, text_in(form, "origins"), error)
    return visitor.redirect("/admin/portal", **widget.model_dump(exclude_defaults=True), done="saved")


def _show(visitor: Visitor, widget: Widget, typed_origins: str, problem: Problem = None) -> Response:
    runtime, topics = visitor.engine.runtime, visitor.topics()
    public = [name for name, settings in topics.items() if runtime.topic(name, settings).is_public()]
    if widget.topic not in topics:
        widget.topic = next(iter([*public, *topics]), "")
    if widget.language not in LANGUAGES:
        widget.language = visitor.language
    origins, errors = (
        visitor.engine.home.last_valid_settings().server.embed_origins,
        field_problems(problem, (_ORIGINS_KEY,)),
    )
    return render(
        visitor,
        "console/portal.html",
        400 if problem else 200,
        widget=widget,
        say=partial(format_phrase, widget.language),
        topics=topics,
        titles={name: settings.title or name for name, settings in topics.items()},
        public=public,
        max_count=MAX_NOTICES,
        origins=origins,
        typed_origins=typed_origins,
        origins_error=errors.get(_ORIGINS_KEY),
        problem=None if errors else problem,
        has_public_url=bool(runtime.settings.server.public_url),
        # A browser loads nothing over plain HTTP into a page that came over HTTPS.
        is_mixed=visitor.root_url.startswith("http:") and any(each.startswith("https:") for each in origins),
    )
