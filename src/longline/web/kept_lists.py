"""The form with which an admin keeps a whole list, or stops doing so, from a page of results."""

from urllib.parse import parse_qs, quote

from fastapi import APIRouter, Response

from longline.web.access import Admin, PostedForm, text_in
from longline.web.visitor import is_own_path

router = APIRouter()


@router.post("/topics/{name}/kept-lists")
def keep_list(visitor: Admin, name: str, form: PostedForm) -> Response:
    """Keep the list at `url`, or with `undo` stop keeping it, and return to the path in `back`."""
    is_kept = "undo" not in form
    visitor.engine.teach(name).keep_list(text_in(form, "url"), is_kept)
    path, _, query = text_in(form, "back").partition("?")
    return visitor.redirect(
        path if is_own_path(path) else f"/topics/{quote(name)}",
        **parse_qs(query, keep_blank_values=True) | {"done": ["list_kept" if is_kept else "list_released"]},
    )
