"""The console's page for the site's name, logo and colour."""

from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter, Response
from starlette.datastructures import FormData, UploadFile

from longline.errors import InvalidSettingsError, SettingsError
from longline.messages import Message
from longline.settings.editing import HomeFile
from longline.settings.files import atomic_write
from longline.settings.home import Home
from longline.settings.site import DEFAULT_COLOUR, DEFAULT_NAME, MAX_NAME_LENGTH
from longline.system.busy_files import delete_file
from longline.web.access import Admin, PostedForm, text_in
from longline.web.brand.logos import MAX_LOGO_BYTES, SUFFIXES, Logo, as_logo, logo_too_large
from longline.web.rendering import Problem, render
from longline.web.visitor import Visitor

UPLOADED_LOGO = (
    "uploaded-logo"  # its file's name in the home, before the suffix; an owner's own file is never touched
)

router = APIRouter()


@router.get("/site")
def site_page(visitor: Admin) -> Response:
    settings = visitor.engine.home.last_valid_settings().site
    return _show(visitor, settings.name, settings.colour)


@router.post("/site")
def change_site(visitor: Admin, form: PostedForm) -> Response:
    """Save the name, the colour and any new logo: all of them, or nothing."""
    name, colour = text_in(form, "name").strip(), text_in(form, "colour").strip()
    try:
        _save(visitor.engine.home, name, colour, _uploaded_logo(form), "remove_logo" in form)
    except SettingsError as error:
        return _show(visitor, name, colour, error)
    return visitor.redirect("/admin/site", done="saved")


def _uploaded_logo(form: FormData) -> Logo | None:
    upload = form.get("logo")
    if not (isinstance(upload, UploadFile) and upload.filename):
        return None
    try:
        return as_logo(upload.file.read(MAX_LOGO_BYTES + 1))
    except SettingsError as error:
        raise InvalidSettingsError(Message.of(error), {"site.logo": Message.of(error)}) from None


def _save(home: Home, name: str, colour: str, logo: Logo | None, removes_logo: bool) -> None:
    file = HomeFile(home)
    site: dict[str, Any] = {
        "name": None if name in ("", DEFAULT_NAME) else name,
        "colour": None if colour in ("", DEFAULT_COLOUR) else colour,
    }
    if logo or removes_logo:
        site["logo"] = logo and UPLOADED_LOGO + SUFFIXES[logo.media_type]
    file.draft({"site": site})  # a mistake must show before the old logo is overwritten
    if logo:
        with atomic_write(home.path / site["logo"]) as stored:
            stored.write(logo.content)
    file.change({"site": site})
    for unused in {UPLOADED_LOGO + suffix for suffix in SUFFIXES.values()} - {file.settings().site.logo}:
        delete_file(home.path / str(unused))


def field_problems(problem: Problem, keys: tuple[str, ...]) -> Mapping[str, Message]:
    """Return, by key and without the key in front, those of a refused save's problems that are about these settings."""
    problems = problem.problems if isinstance(problem, InvalidSettingsError) else {}
    return {key: each.parameters.get("problem", each) for key, each in problems.items() if key in keys}


def _show(visitor: Visitor, name: str, colour: str, problem: Problem = None) -> Response:
    errors = field_problems(problem, ("site.name", "site.logo", "site.colour"))
    return render(
        visitor,
        "console/site.html",
        400 if problem else 200,
        typed={"name": name, "colour": colour},
        errors=errors,
        problem=None if errors else problem,
        max_name_length=MAX_NAME_LENGTH,
        max_logo_bytes=MAX_LOGO_BYTES,
        logo_types=",".join(SUFFIXES),
        too_large=logo_too_large(),
    )
